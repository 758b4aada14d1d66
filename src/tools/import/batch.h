#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "data/calendar/policy.h"
#include "sketch/hll/sketch.h"
#include "sketch/rows/table.h"
#include "tools/import/options.h"
#include "tools/import/visitor_set.h"
#include "tools/logs/entry.h"

namespace footfall::importer {

// What some lines of one day add up to. Its memory follows their rows, and not their number.
class Batch {
 public:
  // It refers to the options and the policy.
  Batch(const Options& options, const calendar::Policy& policy);

  // The entry must count, and the visitor is its own.
  absl::Status Add(const Entry& entry, const Visitor& visitor);
  void Add(const Batch& other);
  void AddBookmark(const rows::Bookmark& bookmark) { rows_.AddBookmark(bookmark); }
  // For when its lines pause.
  void Compact() { rows_.Compact(); }

  std::int64_t lines() const { return lines_; }
  // The argument of UV.MERGE.
  std::string EncodeVisitors() const { return visitors_.Encode(policy_.identity); }
  // The arguments of UV.IMPORT after the day.
  std::vector<std::string> Arguments() const;

 private:
  // Of an hour or a minute, which always have standard precision.
  struct Total {
    void Add(hll::Register visitor);
    void Add(const Total& other);

    hll::Sketch visitors;
    std::int64_t lines = 0;
  };
  // The hours, or the minutes, that the server will keep.
  struct Intervals {
    void Add(const calendar::Zone& zone, std::int64_t time_ms, hll::Register visitor);

    calendar::Resolution resolution;
    std::int64_t first_ms = INT64_MAX;
    std::map<std::int64_t, Total> by_start_ms;
    std::int64_t latest_ms = 0;  // The time that `latest` is of.
    Total* latest = nullptr;
  };

  const Options& options_;
  const calendar::Policy& policy_;
  VisitorSet visitors_;
  std::int64_t lines_ = 0;
  rows::Table rows_;
  std::array<Intervals, 2> intervals_ = {
      {{calendar::Resolution::kHour}, {calendar::Resolution::kMinute}}};
  bool is_timed_;
};

}  // namespace footfall::importer
