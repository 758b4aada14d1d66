#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "server/scripting/binding.h"

namespace footfall::scripting {

// One sandboxed Lua state, and the functions that it has compiled.
class Interpreter {
 public:
  Interpreter(std::size_t memory_limit_bytes, const KeyArgumentsOf& key_arguments_of);
  Interpreter(const Interpreter&) = delete;
  ~Interpreter();

  // Functions are kept under their script's address, so Forget a script before destroying it.
  absl::Status Compile(const Script& script);
  void Forget(const Script& script);

  // Compiles the script if need be, and writes exactly one reply.
  void Run(const Script& script, std::span<const std::string_view> keys,
           std::span<const std::string_view> arguments, Host& host, resp::Writer& reply);

  std::size_t memory_bytes() const { return context_.memory_bytes; }

 private:
  static int ProtectedRun(lua_State* lua);
  std::string DescribeFailure(int status);

  Context context_;
  lua_State* lua_;
  const Script* script_ = nullptr;
  std::span<const std::string_view> keys_;
  std::span<const std::string_view> arguments_;
  // The sizes of KEYS and ARGV, if the last script is known to have left them as it got them.
  std::optional<std::pair<std::size_t, std::size_t>> untouched_sizes_;
};

}  // namespace footfall::scripting
