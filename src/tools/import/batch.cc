#include "tools/import/batch.h"

#include "base/clock.h"
#include "data/calendar/terms.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/library/sparse_limit.h"

namespace footfall::importer {
namespace {

// The server cuts the rows down to its policy's limits. If the importer did, a value could lose
// visits here that has others there, and would look whole.
constexpr rows::Limits kImportersLimits = {SIZE_MAX, calendar::kHighestRowLimit};

}  // namespace

void Batch::Total::Add(hll::Register visitor) {
  visitors.Raise(visitor, hll::kDefaultSparseMaxBytes);
  ++lines;
}

void Batch::Total::Add(const Total& other) {
  visitors.Merge({{&other.visitors}}, hll::kDefaultSparseMaxBytes);
  lines += other.lines;
}

void Batch::Intervals::Add(const calendar::Zone& zone, std::int64_t time_ms,
                           hll::Register visitor) {
  if (time_ms < first_ms) return;
  if (latest == nullptr || time_ms != latest_ms)
    latest = &by_start_ms[zone.StartOfInterval(time_ms, resolution)];
  latest_ms = time_ms;
  latest->Add(visitor);
}

Batch::Batch(const Options& options, const calendar::Policy& policy)
    : options_(options), policy_(policy), is_timed_(options.sends_views) {
  constexpr std::int64_t kClockSkewMs = 86'400'000;
  for (Intervals& each : intervals_) {
    if (const std::optional<int> keep = policy.Keep(each.resolution); keep && is_timed_) {
      each.first_ms =
          SystemClock().NowMillis() - *keep * UsualLengthMs(each.resolution) - kClockSkewMs;
    }
  }
  if (options.sends_only_totals()) {
    rows_.NoteVisitorsInNoRow();
  } else if (!options.sends_views) {
    rows_.NoteNoViews();
  }
}

absl::Status Batch::Add(const Entry& entry, const Visitor& visitor) {
  constexpr std::int64_t kLinesBetweenMerges = 1 << 16;
  rows::Visit visit;
  visit.visitor = visitor.ToRegister();
  visit.token = visitor.token();
  visitors_.Add(visitor);
  ++lines_;
  if (options_.sends_only_totals() || options_.dry_run) return absl::OkStatus();

  is_timed_ &= entry.time_ms.has_value();
  for (Intervals& each : intervals_)
    each.Add(policy_.zone, entry.time_ms.value_or(INT64_MIN), visit.visitor);
  FOOTFALL_RETURN_IF_ERROR(visit.ParseLabels(entry.labels));
  rows_.Add(visit, kImportersLimits);
  if (lines_ % kLinesBetweenMerges == 0) rows_.Compact();
  return absl::OkStatus();
}

void Batch::Add(const Batch& other) {
  visitors_.Add(other.visitors_);
  lines_ += other.lines_;
  rows_.Merge(other.rows_, kImportersLimits);
  is_timed_ &= other.is_timed_;
  for (std::size_t i = 0; i < intervals_.size(); ++i) {
    for (const auto& [start_ms, total] : other.intervals_[i].by_start_ms)
      intervals_[i].by_start_ms[start_ms].Add(total);
  }
}

std::vector<std::string> Batch::Arguments() const {
  std::vector<std::string> words = {CalendarTerms(policy_), EncodeVisitors(),
                                    std::to_string(options_.sends_views ? lines_ : 0)};
  words.push_back(rows_.Encode());
  words.emplace_back(is_timed_ ? "TIMED" : "UNTIMED");
  if (!is_timed_) return words;
  for (const Intervals& each : intervals_) {
    for (const auto& [start_ms, total] : each.by_start_ms) {
      words.emplace_back(each.resolution == calendar::Resolution::kHour ? "HOUR" : "MINUTE");
      words.push_back(std::to_string(start_ms));
      words.push_back(hll::Encode(total.visitors));
      words.push_back(std::to_string(total.lines));
    }
  }
  return words;
}

}  // namespace footfall::importer
