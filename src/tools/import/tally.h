// The visitors of each day.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>

#include "base/keyed_hash.h"
#include "data/calendar/day.h"
#include "tools/import/visitor_set.h"

namespace footfall::importer {

class Tally {
 public:
  struct DayCount {
    std::int64_t visits = 0;
    VisitorSet visitors;
    std::unordered_set<const std::string*> exact;
  };

  // `exact` also keeps each visitor, so that memory grows with their number.
  explicit Tally(bool exact) : exact_(exact) {}
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  void Add(calendar::Day day, const Visitor& visitor);

  const std::map<calendar::Day, DayCount>& days() const { return days_; }
  bool exact() const { return exact_; }
  std::size_t exact_visitors() const { return visitors_.size(); }

 private:
  bool exact_;
  std::map<calendar::Day, DayCount> days_;
  std::map<calendar::Day, DayCount>::iterator latest_ = days_.end();
  std::unordered_set<std::string, KeyedHash> visitors_;
};

}  // namespace footfall::importer
