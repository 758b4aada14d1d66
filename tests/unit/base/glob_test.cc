#include "base/glob.h"

#include <string>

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

}  // namespace
}  // namespace footfall
