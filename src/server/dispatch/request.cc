#include "server/dispatch/request.h"

#include <algorithm>
#include <utility>

#include "base/numbers.h"
#include "base/short_text.h"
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

resp::Arguments ElementsIn(const Command& command, resp::Arguments args) {
  if (!command.Is(kHashesElements)) return {};
  return args.subspan(command.Is(kNamesSeries) ? 3 : 2);
}

}  // namespace

Request::KeyArguments Request::FindKeys(const Command& command, resp::Arguments args) {
  if (command.keys.last == 1 && command.find_keys == nullptr) return {1, 1, 1};  // Most commands.
  const KeySpec spec = command.KeysIn(args);
  const std::size_t first = spec.first;
  const std::size_t end = first > 0 ? EndOfKeys(spec, args) : 0;
  if (end <= first) return {};
  const std::size_t step = spec.step;
  return {first, step, (end - first + step - 1) / step};
}

Request::Request(const Command& command_in, resp::Arguments args_in,
                 const sessions::Session& session_in, const keyspace::Keyspace& keyspace,
                 const keyspace::Key* known, KeyArguments where)
    : command(command_in),
      args(args_in),
      session(session_in),
      keys(where.count),
      elements(ElementsIn(command_in, args_in).size()) {
  for (std::size_t index = where.first; keyspace::Key & key : keys) {
    const std::string_view name = args_in[std::exchange(index, index + where.step)];
    if (command_in.Is(kNamesSeries)) {
      key = {.name = name, .place = keyspace::PlaceOfSeries(name)};  // It is never looked up.
    } else if (known != nullptr && AreSameShort(known->name, name)) {
      key = *known;
    } else {
      key = keyspace.MakeKey(name);
    }
    shards |= keyspace::OnlyShard(key.shard());
    names_reserved_key |= key.place.is_reserved;
  }
  std::ranges::transform(args_in.last(elements.size()), elements.begin(),
                         [](std::string_view each) { return hll::Hash(each); });
  if (command_in.Is(kAllShards)) shards = keyspace::kAllShards;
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
