#include "server/dispatch/lookahead.h"

#include "formats/resp/plain_request.h"

namespace footfall::dispatch {
namespace {

// Different commands in a row often have one key, as PFADD and EXPIRE do. Two of a kind seldom do.
const keyspace::Key* LikelyKey(const Command& command, const Request* previous) {
  if (previous == nullptr || &previous->command == &command) return nullptr;
  const bool has_key = !previous->keys.empty() && !previous->command.Is(kNamesSeries);
  return has_key ? previous->keys.data() : nullptr;
}

}  // namespace

void Resolved::Assign(resp::Arguments words, const sessions::Session& session,
                      const Services& services, const Request* previous) {
  args = words;
  lookup = services.table.Resolve(words);
  request.reset();
  if (lookup.outcome != Lookup::kFound) return;
  request.emplace(*lookup.command, words, session, services.keyspace,
                  LikelyKey(*lookup.command, previous));
}

// Every request comes here, so the calls are worth saving.
[[gnu::flatten]] std::span<Resolved> Lookahead::Read(std::string_view input,
                                                     const sessions::Session& session,
                                                     Worker& worker) {
  std::size_t count = 0;
  const Request* previous = nullptr;
  for (std::size_t used = 0; count < kMaxRequests && used < kEnoughWords; ++count) {
    const std::span<std::string_view> room = std::span(words_).subspan(used);
    const resp::PlainRequest plain = resp::ReadPlainRequest(input, room);
    if (plain.argument_count == 0) break;
    input.remove_prefix(plain.bytes);
    used += plain.argument_count;

    Resolved& next = requests_[count];
    next.Assign(room.first(plain.argument_count), session, worker.services, previous);
    next.wire_bytes = plain.bytes;
    if (!next.request) continue;
    previous = &*next.request;
    if (const Command& command = next.request->command; command.Is(kPreparesAhead))
      command.prepare(*next.request, worker);
    for (const keyspace::Key& key : next.request->KeysToPrefetch())
      worker.hints.PrefetchHintAndBucket(key);
  }

  const std::span<Resolved> found = std::span(requests_).first(count);
  PrefetchKeys(found, session.database, worker);
  return found;
}

void Lookahead::PrefetchKeys(std::span<const Resolved> requests, int database,
                             const Worker& worker) {
  std::array<const keyspace::Key*, kEnoughWords> unknown;
  std::size_t count = 0;
  for (const Resolved& each : requests) {
    if (!each.request) continue;
    for (const keyspace::Key& key : each.request->KeysToPrefetch()) {
      const bool is_known = worker.hints.PrefetchKey(key, each.request->elements);
      if (!is_known && !key.place.is_reserved && count < unknown.size()) unknown[count++] = &key;
    }
  }
  if (count < 2) return;  // It has no other miss to overlap with.

  const auto for_each_unknown = [&](auto step) {
    for (const keyspace::Key* key : std::span(unknown).first(count)) {
      worker.services.keyspace.Peek(key->shard(), database,
                                    [&](const keyspace::Table& table) { step(table, *key); });
    }
  };
  for_each_unknown(keyspace::Hints::PrefetchFirstEntry);
  for_each_unknown(keyspace::Hints::PrefetchValue);
}

}  // namespace footfall::dispatch
