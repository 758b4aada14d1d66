// Keeps the visitors and views of a series' hours and minutes, in reserved keys that expire.
//
// An interval that has no key had no visitor, but only if its day's visitors all came with a time,
// under a policy that kept such intervals. So each day that feeds them has a *receipt*, as in
//
//   48 1794016860000 Asia/Shanghai
//
// which gives the policy's keep-hours or keep-minutes, the time before which an interval may lack
// visitors, and the zone. A day that has visitors but no receipt may lack them in every interval.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "data/calendar/zone.h"
#include "data/series/ledger.h"
#include "data/series/series.h"

namespace footfall::series {

using calendar::Resolution;

// The kinds of their reserved keys.
struct IntervalKinds {
  Resolution resolution;
  std::string_view receipt;   // By the number of its day.
  std::string_view visitors;  // By the Unix time of its start, in seconds.
  std::string_view views;     // The same.
};
inline constexpr IntervalKinds kIntervalKinds[] = {
    {Resolution::kHour, "hours", "hour", "hour-views"},
    {Resolution::kMinute, "minutes", "minute", "minute-views"}};

struct IntervalTotal {
  Resolution resolution;
  std::int64_t start_ms;
  std::vector<hll::Register> visitors;
  std::int64_t views;
};

// Each needs the shard, and logs what it changes.

// `had_visitors` says whether the day had any before these.
void AddToIntervals(const Series& series, Day day, std::optional<std::int64_t> time_ms,
                    std::span<const hll::Register> visitors, bool had_visitors);
// The totals must be all that the visitors add to the intervals that are kept.
void AddToIntervals(const Series& series, Day day, std::span<const IntervalTotal> totals,
                    std::span<const hll::Register> visitors, bool had_visitors);
// The day has taken visitors who came with no time.
void NoteVisitorsInNoInterval(const DetailsOf& details, Day day);

void RemoveIntervals(const DetailsOf& details, Days days);
// It needs both shards.
void MoveIntervals(const DetailsOf& from, const DetailsOf& to);

// Reads the intervals of one series, whose policy must keep them.
class IntervalReader {
 public:
  enum class State {
    kWhole,
    kPartial,
    kExpired,
    kMissing,  // Its day has no visitors at all.
  };
  struct Interval {
    Day day;
    State state;
    const keyspace::Value* visitors = nullptr;
    std::int64_t views = 0;
  };

  IntervalReader(const Series& series, Resolution resolution)
      : series_(series), resolution_(resolution) {}

  Interval Read(std::int64_t start_ms, std::int64_t end_ms);

 private:
  void LookAt(Day day);

  const Series& series_;
  const Resolution resolution_;
  // Of the day that was last looked at.
  std::optional<Day> day_;
  bool has_visitors_ = false;
  int keep_ = 0;
  std::int64_t whole_from_ms_ = 0;
};

// In its key, or anywhere else that the ledger knows of.
bool HasHadVisitors(const Series& series, const Ledger& ledger, Day day);

}  // namespace footfall::series
