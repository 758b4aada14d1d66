#include "data/keyspace/reserved.h"

#include <cstdint>

#include "base/numbers.h"
#include "data/keyspace/placement.h"
#include "data/keyspace/slot.h"
#include "sketch/fine/sketch.h"

namespace footfall::keyspace {

std::optional<DetailName> SplitDetailName(std::string_view name) {
  if (!name.starts_with(kDetailKeyPrefix)) return std::nullopt;
  const std::size_t first = name.find(':', kDetailKeyPrefix.size());
  const std::size_t second = first == name.npos ? first : name.find(':', first + 1);
  if (second == name.npos) return std::nullopt;
  return DetailName{name.substr(first + 1, second - first - 1), name.substr(second + 1)};
}

Place PlaceOfReserved(std::string_view name) {
  Place place{.slot = 0, .shard = 0};
  if (name.starts_with(kLedgerKeyPrefix)) {
    place = PlaceOfSeries(name.substr(kLedgerKeyPrefix.size()));
  } else if (const std::optional<DetailName> detail = SplitDetailName(name)) {
    place = PlaceOfSeries(detail->series);
  } else if (name.starts_with(kLossTableKeyPrefix)) {
    const std::uint64_t shard = ParseInteger(name.substr(kLossTableKeyPrefix.size())).value_or(0);
    place = PlaceInSlot(static_cast<std::uint16_t>(shard % kShardCount));
  }
  place.is_reserved = true;
  return place;
}

std::optional<int> HomeSlotOf(std::string_view name) {
  if (!IsReserved(name)) return SlotOf(name);
  if (!name.starts_with(kLedgerKeyPrefix) && !SplitDetailName(name)) return std::nullopt;
  return PlaceOfReserved(name).slot;
}

void HoldInFormOfReserved(std::string_view name, Value& value) {
  std::string scratch;
  if (name.starts_with(kRowsKeyPrefix) && value.rows() == nullptr) {
    value = Value::RowsFromBytes(value.View(scratch));
  } else if (name.starts_with(kFineKeyPrefix) && value.fine() == nullptr) {
    fine::Sketch sketch;
    sketch.Append(value.View(scratch));
    value = Value(std::move(sketch));
  }
}

}  // namespace footfall::keyspace
