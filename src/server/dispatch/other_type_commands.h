// The commands that Redis and Valkey log for data other than strings, which skip-unsupported-types
// leaves out. They are listed by name, because a command that is not known may write a string.
#pragma once

#include <optional>
#include <string_view>

#include "formats/resp/request_parser.h"

namespace footfall::dispatch {

bool IsForOtherType(std::string_view command_name);

// As JSON.SET is. Such a command is taken to be for the module's own type, unless it names a
// string.
inline bool IsOfModule(std::string_view command_name) {
  return command_name.find('.') != std::string_view::npos;
}

// For a command that has written another type: the key, if any, at which that replaces a string.
// RENAME, COPY and RESTORE are among them.
std::optional<std::string_view> KeyReplacedBy(resp::Arguments args);

}  // namespace footfall::dispatch
