// Errors that both the dispatcher and handlers give. Clients match on their text, so it is Redis's
// to the letter.
#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

namespace footfall::dispatch {

inline constexpr std::string_view kBusy =
    "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";

inline std::string WrongArity(std::string_view command_name) {
  return fmt::format("ERR wrong number of arguments for '{}' command", command_name);
}

}  // namespace footfall::dispatch
