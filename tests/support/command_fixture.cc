#include "support/command_fixture.h"

#include <utility>

namespace footfall::test {
namespace {

config::Settings ForTests(config::Settings settings, const std::filesystem::path& directory) {
  settings.dir = directory;
  settings.save.clear();
  settings.appendonly = false;  // Nothing is loaded, so no log is started.
  return settings;
}

}  // namespace

CommandTest::CommandTest(config::Settings settings)
    : server_(ForTests(std::move(settings), directory_.path()), files_, clock_,
              [this] { while_busy_(); }) {}

void CommandTest::AddVisitors(const std::string& key, const std::string& prefix, int count) {
  Words words = {"PFADD", key};
  for (int i = 0; i < count; ++i) words.push_back(prefix + std::to_string(i));
  EXPECT_EQ(RunWords(words).type, ':');
}

}  // namespace footfall::test
