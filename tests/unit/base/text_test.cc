#include "base/text.h"

#include <gtest/gtest.h>

#include "base/short_text.h"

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

TEST(ShortText, AgreesWithTheLibraryAtEverySizeAndPlace) {
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  for (std::size_t size = 0; size < 20; ++size) {
    const std::string text = letters.substr(0, size);
    std::string copy(size + 1, '.');
    EXPECT_EQ(CopyShort(text, copy.data()), &copy[size]);
    EXPECT_EQ(copy, text + '.');
    EXPECT_TRUE(AreSameShort(text, copy.substr(0, size)));
    EXPECT_FALSE(AreSameShort(text, copy));
    for (std::size_t at = 0; at < size; ++at)
      EXPECT_FALSE(AreSameShort(text, std::string(text).replace(at, 1, "?")));
  }
}

}  // namespace
}  // namespace footfall
