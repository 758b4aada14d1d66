#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>

#include "base/keyed_hash.h"
#include "base/status.h"
#include "formats/resp/writer.h"
#include "server/scripting/cache.h"
#include "server/scripting/host.h"
#include "server/scripting/script.h"

namespace footfall::scripting {

class Interpreter;

// Bounds the Lua heap of one engine, and separately the reply of one script.
inline constexpr std::size_t kMemoryLimitBytes = std::size_t{256} << 20;

// Compiles and runs scripts for one thread. Not thread-safe. Its Lua state is made on first use.
//
// A Script that it returns is good until its next Load or Find, even if the cache drops the script.
class Engine {
 public:
  enum class Origin { kEval, kScriptLoad };

  explicit Engine(Cache& cache, std::size_t memory_limit_bytes = kMemoryLimitBytes);
  ~Engine();

  // Adds a script to the cache, unless it is there. A failure's message is a whole error reply.
  absl::StatusOr<const Script*> Load(std::string_view source, Origin origin);

  // `sha` may be in any case. Null if the cache lacks the script.
  const Script* Find(std::string_view sha);

  // Writes exactly one reply. `script` must have come from this engine.
  void Run(const Script& script, std::span<const std::string_view> keys,
           std::span<const std::string_view> arguments, Host& host, resp::Writer& reply);

  // Of the Lua heap.
  std::size_t memory_bytes() const;

 private:
  using Entry = Cache::Entry;
  using Index = std::unordered_map<std::string_view, std::shared_ptr<Entry>, KeyedHash>;

  const Script* FindIn(const Index& index, std::string_view key);
  absl::StatusOr<std::shared_ptr<Entry>> Compile(std::string_view source, std::string sha);
  const Script* Remember(const std::shared_ptr<Entry>& entry);
  void Forget(const Script& script);
  void ForgetRemovedScripts();
  Interpreter& interpreter();
  void DropInterpreterIfBloated();

  Cache& cache_;
  const std::size_t memory_limit_bytes_;
  // Both hold the same entries, which own the keys.
  Index by_sha_;
  Index by_source_;
  std::uint64_t removals_seen_ = 0;
  std::unique_ptr<Interpreter> interpreter_;
};

}  // namespace footfall::scripting
