#include "server/scripting/engine.h"

#include <utility>

#include "base/sha1.h"
#include "server/scripting/analysis.h"
#include "server/scripting/interpreter.h"

namespace footfall::scripting {

Engine::Engine(Cache& cache, std::size_t memory_limit_bytes)
    : cache_(cache), memory_limit_bytes_(memory_limit_bytes) {}

Engine::~Engine() = default;

absl::StatusOr<const Script*> Engine::Load(std::string_view source, Origin origin) {
  const Script* known = FindIn(by_source_, source);
  if (known != nullptr && origin == Origin::kEval) return known;

  std::string sha = Sha1Hex(source);
  std::shared_ptr<Entry> entry = cache_.Find(sha);
  const bool is_new = entry == nullptr;
  if (is_new) {
    auto compiled = Compile(source, std::move(sha));
    if (!compiled.ok()) return compiled.status();
    entry = *std::move(compiled);
  }
  const std::shared_ptr<Entry> held = cache_.Add(entry, origin == Origin::kEval);
  // Another thread may have added the script since it was looked up.
  if (held != entry && interpreter_) interpreter_->Forget(entry->script);
  if (!is_new) cache_.Touch(*held);
  return Remember(held);
}

const Script* Engine::Find(std::string_view sha) {
  if (const Script* known = FindIn(by_sha_, sha)) return known;
  const std::shared_ptr<Entry> entry = cache_.Find(sha);
  if (entry == nullptr) return nullptr;
  cache_.Touch(*entry);
  return Remember(entry);
}

void Engine::Run(const Script& script, std::span<const std::string_view> keys,
                 std::span<const std::string_view> arguments, Host& host, resp::Writer& reply) {
  interpreter().Run(script, keys, arguments, host, reply);
  DropInterpreterIfBloated();
}

std::size_t Engine::memory_bytes() const { return interpreter_ ? interpreter_->memory_bytes() : 0; }

const Script* Engine::FindIn(const Index& index, std::string_view key) {
  ForgetRemovedScripts();
  const auto found = index.find(key);
  if (found == index.end() || found->second->removed) return nullptr;
  cache_.Touch(*found->second);
  return &found->second->script;
}

absl::StatusOr<std::shared_ptr<Cache::Entry>> Engine::Compile(std::string_view source,
                                                              std::string sha) {
  auto entry = std::make_shared<Entry>();
  Script& script = entry->script;
  script.sha = std::move(sha);
  script.source = source;
  FOOTFALL_RETURN_IF_ERROR(ReadShebang(script));
  const absl::Status status = interpreter().Compile(script);
  DropInterpreterIfBloated();
  if (!status.ok()) return status;
  Analyse(script, cache_.key_arguments_of_);
  return entry;
}

const Script* Engine::Remember(const std::shared_ptr<Entry>& entry) {
  const Script& script = entry->script;
  if (const auto found = by_sha_.find(script.sha); found != by_sha_.end()) {
    if (found->second == entry) return &script;
    Forget(found->second->script);
  }
  by_sha_.emplace(script.sha, entry);
  by_source_.emplace(script.source, entry);
  return &script;
}

void Engine::Forget(const Script& script) {
  if (interpreter_) interpreter_->Forget(script);
  by_source_.erase(script.source);
  by_sha_.erase(by_sha_.find(script.sha));
}

void Engine::ForgetRemovedScripts() {
  // Waiting until a quarter of the index may be stale keeps the cost for each removal constant.
  const std::uint64_t removals = cache_.removals_;
  if (removals - removals_seen_ <= by_sha_.size() / 4) return;
  removals_seen_ = removals;
  for (auto next = by_sha_.begin(); next != by_sha_.end();) {
    const Entry& entry = *(next++)->second;
    if (entry.removed) Forget(entry.script);
  }
}

Interpreter& Engine::interpreter() {
  if (!interpreter_) {
    interpreter_ = std::make_unique<Interpreter>(memory_limit_bytes_, cache_.key_arguments_of_);
  }
  return *interpreter_;
}

// Lua 5.1 does not collect garbage when an allocation fails, so what one script left behind would
// count against the next. A new state costs little beside the work that filled the old one.
void Engine::DropInterpreterIfBloated() {
  if (interpreter_->memory_bytes() > memory_limit_bytes_ / 8) interpreter_.reset();
}

}  // namespace footfall::scripting
