#include "base/glob.h"

#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace footfall {
namespace {

TEST(GlobTest, StarsAndQuestionMarks) {
  EXPECT_TRUE(GlobMatches("uv:*:2026????", "uv:{home}:20261107"));
  EXPECT_FALSE(GlobMatches("uv:*:2026????", "uv:{home}:202611"));
  EXPECT_TRUE(GlobMatches("*ab", "aaab"));
  EXPECT_TRUE(GlobMatches("a**", "a"));
  EXPECT_FALSE(GlobMatches("", "a"));
}

TEST(GlobTest, Sets) {
  EXPECT_TRUE(GlobMatches("h[ae]llo", "hallo"));
  EXPECT_FALSE(GlobMatches("h[^e]llo", "hello"));
  EXPECT_TRUE(GlobMatches("[c-a]", "b"));
  EXPECT_TRUE(GlobMatches("[\\]]", "]"));
  EXPECT_TRUE(GlobMatches("[ab", "b"));
  EXPECT_FALSE(GlobMatches("[]", "]"));
}

TEST(GlobTest, BackslashEscapesUnlessItComesLast) {
  EXPECT_TRUE(GlobMatches("a\\*", "a*"));
  EXPECT_FALSE(GlobMatches("a\\*", "ab"));
  EXPECT_TRUE(GlobMatches("a\\", "a\\"));
}

TEST(GlobTest, ManyStarsDoNotBacktrackExponentially) {
  std::string pattern;
  for (int i = 0; i < 50'000; ++i) pattern += "a*";
  EXPECT_FALSE(GlobMatches(pattern + "b", std::string(60'000, 'a')));
}

// These would take hours if the time went by the product of the lengths.
TEST(GlobTest, ALongPatternPassesOverALongTextOnce) {
  const std::string text(2'000'000, 'a');
  const std::string plain = std::string(1'000'000, 'a') + "b";
  const std::string wild = std::string(kMaxGlobPart - 1, '?') + "b";
  for (const std::string& pattern :
       {"*" + plain, "*?" + plain, "*" + plain + "*", "*" + wild + "*"}) {
    EXPECT_FALSE(GlobIsTooComplex(pattern));
    EXPECT_FALSE(GlobMatches(pattern, text));
    EXPECT_TRUE(GlobMatches(pattern, text + "b"));
  }
}

TEST(GlobTest, OnlyWhatCouldBeSlowIsTooComplex) {
  for (const std::size_t size : {kMaxGlobPart, kMaxGlobPart + 1}) {
    const bool over = size > kMaxGlobPart;
    const std::string any(size, '?');
    EXPECT_EQ(GlobIsTooComplex("a*" + any + "*"), over);
    EXPECT_EQ(GlobIsTooComplex("a" + std::string(size, '*')), over);
    EXPECT_EQ(GlobIsTooComplex("[" + std::string(size - 2, 'a') + "]"), over);
    EXPECT_FALSE(GlobIsTooComplex(std::string(any).append("*").append(any)));
    EXPECT_TRUE(GlobMatches("*" + any + "b*", std::string(1000, 'a') + "bc"));
    EXPECT_FALSE(GlobMatches("*" + any + "b*", std::string(1000, 'a')));
  }
}

TEST(GlobTest, AgreesWithATableOfAllPrefixes) {
  struct Element {
    std::string_view spelling;
    std::string_view accepts;
  };
  constexpr Element kElements[] = {{"*", ""},    {"a", "a"},     {"a", "a"},   {"b", "b"},
                                   {"?", "ab*"}, {"[^a]", "b*"}, {"\\*", "*"}, {"[*a]", "*a"}};
  std::mt19937 random(1);
  int matches = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text(random() % (round % 8 == 0 ? 1500 : 8), 'a');
    for (char& c : text) c = "aab*"[random() % 4];
    std::string pattern;
    std::vector<bool> matched(text.size() + 1);  // Whether it matches so many bytes of the text.
    matched[0] = true;
    for (std::size_t left = random() % 10; left > 0; --left) {
      const Element& element = kElements[random() % 3 == 0 ? 0 : random() % std::size(kElements)];
      pattern += element.spelling;
      const std::vector<bool> before = matched;
      const bool is_star = element.accepts.empty();
      matched[0] = is_star && before[0];
      for (std::size_t i = 0; i < text.size(); ++i) {
        matched[i + 1] = is_star ? before[i + 1] || matched[i]
                                 : before[i] && element.accepts.find(text[i]) != text.npos;
      }
    }
    ASSERT_EQ(GlobMatches(pattern, text), matched.back()) << pattern << " on " << text;
    matches += matched.back();
  }
  EXPECT_GT(matches, 400);
}

}  // namespace
}  // namespace footfall
