#pragma once

#include <string>

#include "server/dispatch/command.h"

namespace footfall::dispatch {

// How a command is typed, such as "CLIENT SETNAME name".
std::string Usage(const Command& command);

// The HELP subcommand of every command that has subcommands.
void Help(Call& call);

}  // namespace footfall::dispatch
