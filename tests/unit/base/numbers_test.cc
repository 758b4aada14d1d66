#include "base/numbers.h"

#include <gtest/gtest.h>

namespace footfall {
namespace {

TEST(NumbersTest, IntegersCoverTheWholeRange) {
  EXPECT_EQ(ParseInteger("0"), 0);
  EXPECT_EQ(ParseInteger("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(ParseInteger("-9223372036854775808"), INT64_MIN);
}

TEST(NumbersTest, IntegersHaveOneSpelling) {
  for (const char* text : {"", "-", "+1", " 1", "1 ", "01", "-0", "-01", "1.0", "0x1",
                           "9223372036854775808", "-9223372036854775809", "9999999999999999999",
                           "18446744073709551617", "1/", "1:", "--1", "1\xb1"}) {
    EXPECT_EQ(ParseInteger(text), std::nullopt) << text;
  }
}

TEST(NumbersTest, FloatsMustBeWholeAndInRange) {
  EXPECT_EQ(ParseFloat("5.0e3"), 5000);
  for (const char* text : {"", " 1", "1 ", "nan", "1e99999", "1e-99999", "1,5"}) {
    EXPECT_EQ(ParseFloat(text), std::nullopt) << text;
  }
  EXPECT_EQ(ParseFloat(std::string_view("1\0002", 3)), std::nullopt);
}

TEST(NumbersTest, FloatsPrintWithoutExponentOrTrailingZeros) {
  EXPECT_EQ(FormatFloat(10.5L), "10.5");
  EXPECT_EQ(FormatFloat(3e10L), "30000000000");
  EXPECT_EQ(FormatFloat(-1e-30L), "0");
}

}  // namespace
}  // namespace footfall
