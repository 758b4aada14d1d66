#include "data/series/day_keys.h"

#include <cstring>
#include <optional>

#include "base/short_text.h"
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

  // Both names are written before either is hashed, which has to wait for their bytes.
  const auto finish = [&](Name& key_name, char* end) {
    std::memcpy(end, day->suffix.data(), day->suffix.size());
    return std::string_view(key_name.data(), end + day->suffix_bytes);
  };
  const std::string_view sketch = finish(names_[0], CopyShort(name, names_[0].data()));
  std::string_view counter;
  if (policy.count_views) {
    char* prefix_end = CopyShort(name, names_[1].data());
    if (const std::optional<std::size_t> uv = FindUvSegment(name)) {
      names_[1][*uv] = 'p';
    } else {
      prefix_end += kViewsEnding.copy(prefix_end, kViewsEnding.size());
    }
    counter = finish(names_[1], prefix_end);
  }
  keys_[key_count_++] = keyspace.MakeKey(sketch, series.place);
  if (policy.count_views) keys_[key_count_++] = keyspace.MakeKey(counter, series.place);
  if (!policy.has_high_precision) return;

  std::memcpy(fine_name_.data(), day->fine_prefix.data(), day->fine_prefix.size());
  char* end = CopyShort(name, &fine_name_[day->fine_prefix_bytes]);
  keys_[key_count_++] = keyspace.MakeKey({fine_name_.data(), end}, ReservedPlaceIn(series.shard()));
}

}  // namespace footfall::series
