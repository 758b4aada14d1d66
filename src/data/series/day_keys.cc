#include "data/series/day_keys.h"

#include <cstring>
#include <optional>

#include "data/series/names.h"
#include "data/series/reserved_key.h"

namespace footfall::series {

// Every visit comes here, so the calls are worth saving.
[[gnu::flatten]] DayKeys::DayKeys(const keyspace::Key& series, std::string_view time,
                                  PolicyView& policies, const keyspace::Keyspace& keyspace,
                                  std::int64_t now_ms) {
  const std::string_view name = series.name;
  if (name.empty() || name.size() > kMaxNameBytes) return;
  const PolicyList& list = policies.Current();
  const std::size_t index = list.IndexFor(name);
  const LocalDay* day = policies.KeptDayOf(index, time, now_ms);
  if (day == nullptr) return;
  const LocalDay& today = policies.TodayUnder(index, now_ms);
  const Policy& policy = list.At(index);
  day_ = day->day;
  policy_ = &policy;
  policies_version_ = policies.version();
  start_ms_ = today.start_ms;
  end_ms_ = today.end_ms;

  const auto add_key = [&](Name& key_name, std::size_t prefix_bytes) {
    std::memcpy(&key_name[prefix_bytes], day->suffix.data(), day->suffix.size());
    keys_[key_count_++] =
        keyspace.MakeKey({key_name.data(), prefix_bytes + day->suffix_bytes}, series.place);
  };
  name.copy(names_[0].data(), name.size());
  std::size_t views_bytes = name.size();
  if (policy.count_views) {
    name.copy(names_[1].data(), name.size());
    if (const std::optional<std::size_t> uv = FindUvSegment(name)) {
      names_[1][*uv] = 'p';
    } else {
      views_bytes += kViewsEnding.copy(&names_[1][views_bytes], kViewsEnding.size());
    }
  }
  add_key(names_[0], name.size());
  if (policy.count_views) add_key(names_[1], views_bytes);
  if (!policy.has_high_precision) return;

  std::memcpy(fine_name_.data(), day->fine_prefix.data(), day->fine_prefix.size());
  char* end = CopyShort(name, &fine_name_[day->fine_prefix_bytes]);
  keys_[key_count_++] = keyspace.MakeKey({fine_name_.data(), end}, ReservedPlaceIn(series.shard()));
}

}  // namespace footfall::series
