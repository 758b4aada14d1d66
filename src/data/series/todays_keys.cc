#include "data/series/todays_keys.h"

#include <cstring>
#include <optional>

#include "data/calendar/event_time.h"
#include "data/series/names.h"

namespace footfall::series {

// Every UV.ADD comes here, so the calls are worth saving.
[[gnu::flatten]] TodaysKeys::TodaysKeys(const keyspace::Key& series, std::string_view time,
                                        PolicyView& policies, const keyspace::Keyspace& keyspace,
                                        std::int64_t now_ms) {
  const std::string_view name = series.name;
  if (name.empty() || name.size() > kMaxNameBytes) return;
  const PolicyList& list = policies.Current();
  const std::size_t index = list.IndexFor(name);
  const Today& today = policies.TodayUnder(index, now_ms);
  if (time != "*" && !today.Contains(calendar::ParseUnixTime(time).value_or(-1))) return;
  const Policy& policy = list.At(index);
  need_deadlines_ = policy.keep_days.has_value();
  policies_version_ = policies.version();
  start_ms_ = today.start_ms;
  end_ms_ = today.end_ms;

  const auto add_key = [&](Name& key_name, std::size_t prefix_bytes) {
    std::memcpy(&key_name[prefix_bytes], today.suffix.data(), today.suffix.size());
    keys_[key_count_++] =
        keyspace.MakeKey({key_name.data(), prefix_bytes + today.suffix_bytes}, series.place);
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
}

}  // namespace footfall::series
