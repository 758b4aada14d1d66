#include "server/dispatch/help.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "server/dispatch/call.h"
#include "server/dispatch/command_table.h"

namespace footfall::dispatch {

std::string Usage(const Command& command) {
  std::string usage = ToUpper(command.name);
  std::ranges::replace(usage, '|', ' ');
  return command.syntax.empty() ? usage : fmt::format("{} {}", usage, command.syntax);
}

void Help(Call& call) {
  const Command& parent = *call.services().table.Find(call.arg(0));
  call.reply().Array(2 * parent.subcommands.size());
  for (const Command& subcommand : parent.subcommands) {
    call.reply().Simple(Usage(subcommand));
    call.reply().Simple(fmt::format("    {}", subcommand.summary));
  }
}

}  // namespace footfall::dispatch
