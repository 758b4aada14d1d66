#include <string>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "commands/command_table.h"
#include "support/generated_docs.h"

namespace footfall::test {
namespace {

TEST(CommandReferenceTest, ListsEveryCommand) {
  const commands::CommandTable table;
  std::string text;
  for (const commands::Family& family : table.families()) {
    text += fmt::format("## {}\n\n| Command | What it does |\n|---|---|\n", family.title);
    for (const commands::Command& command : family.commands) {
      const std::string syntax = absl::StrReplaceAll(std::string(command.syntax), {{"|", "\\|"}});
      text += fmt::format("| `{}{}{}` | {} |\n", ToUpper(command.name), syntax.empty() ? "" : " ",
                          syntax, command.summary);
    }
    text += '\n';
  }
  ExpectGeneratedSection("docs/commands.md", text);
}

}  // namespace
}  // namespace footfall::test
