#include <fstream>
#include <sstream>

#include "server/config/toml_file.h"
#include "support/paths.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

// The guide's code blocks in that language, one after another.
std::string BlocksOfGuide(const std::string& language) {
  std::ifstream guide(SourcePath("docs/guide.md"));
  std::string blocks;
  bool is_inside = false;
  for (std::string line; std::getline(guide, line);) {
    if (line.starts_with("```")) {
      is_inside = line == "```" + language;
    } else if (is_inside) {
      blocks += line + '\n';
    }
  }
  return blocks;
}

TEST_F(SeriesTest, TheGuidesExamplesGiveItsReplies) {
  settings_.series = config::ParseTomlFile(BlocksOfGuide("toml"), "guide").value().series;
  Restart();

  std::istringstream lines(BlocksOfGuide("redis"));
  int commands = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) {
      SetTime(line.substr(2));
      server_->ExpireKeys();
      continue;
    }
    ASSERT_THAT(line, testing::StartsWith("> "));
    std::string expected;
    do {
      std::string part;
      std::getline(lines >> std::ws, part);
      expected += part;
    } while (lines.peek() == ' ');
    EXPECT_EQ(Ask(line.substr(2)), expected) << line;
    ++commands;
  }
  EXPECT_GT(commands, 20);
}

}  // namespace
}  // namespace footfall::test
