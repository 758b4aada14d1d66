#include "server/dispatch/request.h"

#include <algorithm>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"

namespace footfall::dispatch {
namespace {

// One past the last key. A count that is not valid means no keys; the handler reports it.
std::size_t EndOfKeys(const KeySpec& spec, resp::Arguments args) {
  if (!spec.counted()) return (spec.last < 0 ? args.size() + spec.last : spec.last) + 1;
  const std::int64_t count = ParseInteger(args[spec.first - 1]).value_or(0);
  return count >= 0 && std::cmp_less_equal(count, args.size() - spec.first) ? spec.first + count
                                                                            : 0;
}

}  // namespace

Request::Request(const Command& command_in, resp::Arguments args_in,
                 const sessions::Session& session_in, const keyspace::Keyspace& keyspace,
                 const keyspace::Key* known)
    : command(command_in), args(args_in), session(session_in) {
  if (const KeySpec spec = command.KeysIn(args); spec.first > 0) {
    const std::size_t end = EndOfKeys(spec, args);
    // Each is made in place: a copy would have to wait for the stores of its hashes.
    for (std::size_t i = spec.first; i < end; i += spec.step) {
      keyspace::Key& key = keys.emplace_back();
      if (command.Is(kNamesSeries)) {
        key = {.name = args[i],
               .place = keyspace::PlaceOfSeries(args[i])};  // It is never looked up.
      } else if (known != nullptr && known->name == args[i]) {
        key = *known;
      } else {
        key = keyspace.MakeKey(args[i]);
      }
      shards |= keyspace::OnlyShard(key.shard());
      names_reserved_key |= key.place.is_reserved;
    }
  }
  if (command.Is(kHashesElements)) {
    const resp::Arguments given = args.subspan(command.Is(kNamesSeries) ? 3 : 2);
    elements.resize(given.size());
    std::ranges::transform(given, elements.begin(), [](auto each) { return hll::Hash(each); });
  }
  if (command.Is(kAllShards)) shards = keyspace::kAllShards;
}

acl::Access Request::AccessTo(std::size_t index) const {
  const auto is_get = [](std::string_view word) { return EqualsIgnoringCase(word, "get"); };
  if (command.Is(kReadsWithGetOption) && std::ranges::any_of(args.subspan(3), is_get)) {
    return acl::Access::kReadWrite;
  }
  return index == 0 ? command.keys.access : command.keys.later_access;
}

bool Request::SpansSlots() const {
  return std::ranges::any_of(keys, [&](const auto& key) { return key.slot() != keys[0].slot(); });
}

keyspace::ShardSet Request::ShardsOfKeys() const {
  keyspace::ShardSet set = 0;
  for (const keyspace::Key& key : keys) set |= keyspace::OnlyShard(key.shard());
  return set;
}

}  // namespace footfall::dispatch
