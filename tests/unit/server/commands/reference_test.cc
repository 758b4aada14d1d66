#include <string>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "server/commands/families.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/help.h"
#include "support/generated_docs.h"

namespace footfall::test {
namespace {

TEST(CommandReferenceTest, ListsEveryCommand) {
  const dispatch::CommandTable table(commands::AllFamilies());
  std::string text;
  for (const dispatch::Family& family : table.families()) {
    text += fmt::format("## {}\n\n| Command | What it does |\n|---|---|\n", family.title);
    for (const dispatch::Command& command : family.commands) {
      const std::string usage = absl::StrReplaceAll(dispatch::Usage(command), {{"|", "\\|"}});
      text += fmt::format("| `{}` | {} |\n", usage, command.summary);
    }
    text += '\n';
  }
  ExpectGeneratedSection("docs/commands.md", text);
}

}  // namespace
}  // namespace footfall::test
