#include <string>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "server/dispatch/command_table.h"
#include "server/dispatch/help.h"
#include "support/generated_docs.h"

namespace footfall::test {
namespace {

TEST(CommandReferenceTest, ListsEveryCommand) {
  const commands::CommandTable table;
  std::string text;
  for (const commands::Family& family : table.families()) {
    text += fmt::format("## {}\n\n| Command | What it does |\n|---|---|\n", family.title);
    for (const commands::Command& command : family.commands) {
      const std::string usage = absl::StrReplaceAll(commands::Usage(command), {{"|", "\\|"}});
      text += fmt::format("| `{}` | {} |\n", usage, command.summary);
    }
    text += '\n';
  }
  ExpectGeneratedSection("docs/commands.md", text);
}

}  // namespace
}  // namespace footfall::test
