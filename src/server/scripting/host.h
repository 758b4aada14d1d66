#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/resp/writer.h"

namespace footfall::scripting {

// The server, as one run of a script sees it. `args` is never empty.
class Host {
 public:
  virtual ~Host() = default;

  // Runs a command for redis.call, and writes exactly one reply. All checks (unknown command,
  // arity, permissions) are the host's, and come back as error replies.
  virtual void Call(std::span<const std::string_view> args, resp::Writer& reply) = 0;

  // Answers redis.acl_check_cmd. Gives nullopt for an unknown command or a wrong arity.
  virtual std::optional<bool> MayCall(std::span<const std::string_view> args) = 0;

  // Asked about every 100,000 Lua instructions, or as much other work. False kills the script,
  // which calls the host no more. It may run other clients' commands, but must not use the engine
  // that is asking.
  virtual bool KeepRunning() = 0;
};

}  // namespace footfall::scripting
