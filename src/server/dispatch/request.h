#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <absl/container/fixed_array.h>

#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/series/day_keys.h"
#include "formats/resp/request_parser.h"
#include "server/dispatch/command.h"
#include "server/scripting/script.h"
#include "server/sessions/session.h"
#include "sketch/hll/register.h"

namespace footfall::dispatch {

// A command with the work that can be done before locking.
struct Request {
  // The arguments must fit the command's arity. A key that is `known` is not hashed again.
  Request(const Command& command_in, resp::Arguments args_in, const sessions::Session& session_in,
          const keyspace::Keyspace& keyspace, const keyspace::Key* known = nullptr)
      : Request(command_in, args_in, session_in, keyspace, known, FindKeys(command_in, args_in)) {}

  // What a user must be allowed to do to `keys[index]`.
  acl::Access AccessTo(std::size_t index) const;
  bool SpansSlots() const;
  keyspace::ShardSet ShardsOfKeys() const;
  // Those that its handler is likely to look up.
  std::span<const keyspace::Key> KeysToPrefetch() const {
    if (!command.Is(kNamesSeries)) return keys;
    return day_keys ? day_keys->keys() : std::span<const keyspace::Key>();
  }

  const Command& command;
  const resp::Arguments args;
  const sessions::Session& session;
  absl::FixedArray<keyspace::Key, 4> keys;  // In the order of their arguments.
  keyspace::ShardSet shards = 0;            // To lock.
  bool names_reserved_key = false;
  // Hashed before the lock is taken, since all visits to a popular page need the same one.
  absl::FixedArray<hll::Register, 128> elements;

  // For Command::prepare to fill in.
  const scripting::Script* script = nullptr;
  absl::Status script_error;
  std::optional<series::DayKeys> day_keys;

 private:
  struct KeyArguments {
    std::size_t first = 0;
    std::size_t step = 0;
    std::size_t count = 0;
  };
  static KeyArguments FindKeys(const Command& command, resp::Arguments args);

  Request(const Command& command_in, resp::Arguments args_in, const sessions::Session& session_in,
          const keyspace::Keyspace& keyspace, const keyspace::Key* known, KeyArguments where);
};

}  // namespace footfall::dispatch
