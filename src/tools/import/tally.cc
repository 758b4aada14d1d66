#include "tools/import/tally.h"

namespace footfall::importer {

void Tally::Add(calendar::Day day, const Visitor& visitor) {
  if (latest_ == days_.end() || latest_->first != day) latest_ = days_.try_emplace(day).first;
  DayCount& count = latest_->second;
  ++count.visits;
  count.visitors.Add(visitor);
  if (exact_) count.exact.insert(&*visitors_.emplace(visitor.id()).first);
}

}  // namespace footfall::importer
