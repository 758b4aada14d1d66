#include "base/words.h"

#include <gmock/gmock.h>

namespace footfall {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

TEST(WordsTest, SplitsAtAnyWhiteSpace) {
  EXPECT_THAT(SplitWords("  PFADD\tuv  ann \r"), Optional(ElementsAre("PFADD", "uv", "ann")));
  EXPECT_THAT(SplitWords(" "), Optional(IsEmpty()));
}

TEST(WordsTest, DoubleQuotesUnderstandEscapes) {
  EXPECT_THAT(SplitWords(R"("a b" "" "\x41\xff\n\"\q\x4" pre"fix")"),
              Optional(ElementsAre("a b", "", "A\xff\n\"qx4", "prefix")));
}

TEST(WordsTest, SingleQuotesEscapeOnlyThemselves) {
  EXPECT_THAT(SplitWords(R"('it\'s \n')"), Optional(ElementsAre("it's \\n")));
}

TEST(WordsTest, EveryByteSurvivesQuoting) {
  std::string word;
  for (int byte = 0; byte < 256; ++byte) word += static_cast<char>(byte);
  EXPECT_THAT(SplitWords(QuoteWord(word)), Optional(ElementsAre(word)));
}

TEST(WordsTest, RefusesUnbalancedQuotes) {
  for (const char* line : {R"("open)", R"('open)", R"("a"b)", R"('a''b')", R"("a\")", "\"\\"}) {
    EXPECT_EQ(SplitWords(line), std::nullopt) << line;
  }
}

}  // namespace
}  // namespace footfall
