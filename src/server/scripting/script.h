#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::scripting {

struct Script {
  std::string sha;  // Lower-case hex.
  std::string source;

  // From a first line such as `#!lua flags=no-writes,allow-stale`.
  bool has_shebang = false;
  bool no_writes = false;
  bool allow_oom = false;
  bool allow_stale = false;
  bool no_cluster = false;
  bool allow_cross_slot_keys = false;

  // The source proves that every key of every command that it can call is an element of KEYS.
  bool uses_only_declared_keys = false;
  bool uses_series = false;       // Some of those commands take the elements as names of series.
  bool only_reads_lists = false;  // The source proves that it leaves KEYS and ARGV as they are.

  // The Lua code. A shebang leaves an empty line, so that line numbers stay right.
  std::string_view body() const;
};

// Which arguments of a command are keys. The name is argument 0, a `first` of 0 means none, and a
// negative `last` counts from the end.
struct KeyArguments {
  int first = 0;
  int last = 0;
  int step = 0;
  bool are_series = false;
};

// Takes a name in any case, from any thread. Gives nullopt for a command that is unknown or needs
// the whole keyspace.
using KeyArgumentsOf = std::function<std::optional<KeyArguments>(std::string_view command_name)>;

// Sets the flags from the shebang in `script.source`, if any. A failure's message is a whole reply.
absl::Status ReadShebang(Script& script);

}  // namespace footfall::scripting
