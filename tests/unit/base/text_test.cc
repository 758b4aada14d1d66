#include "base/text.h"

#include <gtest/gtest.h>

namespace footfall {
namespace {

TEST(TextTest, CaseAppliesToAsciiLettersOnly) {
  EXPECT_TRUE(EqualsIgnoringCase("PfAdd", "pfadd"));
  EXPECT_FALSE(EqualsIgnoringCase("pfadd", "pfad"));
  EXPECT_FALSE(EqualsIgnoringCase("[", "{"));
  EXPECT_EQ(ToUpper("uv.add\xe9"), "UV.ADD\xe9");
  EXPECT_EQ(ToLower("UV.ADD@"), "uv.add@");
}

TEST(TextTest, QuotedStaysOnOneLine) {
  EXPECT_EQ(Quoted("a\"b\r\n\xff"), R"("a\"b\r\n\xff")");
  EXPECT_EQ(Quoted("abcdef", 3), "\"abc...\"");
}

}  // namespace
}  // namespace footfall
