#include "tools/import/tally.h"

namespace footfall::importer {

void Tally::Add(calendar::Day day, std::string_view visitor) {
  constexpr std::size_t kSparseMaxBytes = 3000;  // The server's default, so small days stay small.
  if (latest_ == days_.end() || latest_->first != day) latest_ = days_.try_emplace(day).first;
  DayCount& count = latest_->second;
  ++count.visits;
  count.sketch.Raise(hll::Hash(visitor), kSparseMaxBytes);
  if (exact_) count.exact.insert(&*visitors_.emplace(visitor).first);
}

}  // namespace footfall::importer
