#include "data/reports/disjoint_cover.h"

#include <functional>
#include <map>

#include "data/calendar/span.h"

namespace footfall::series {
namespace {

class Solver {
 public:
  explicit Solver(std::span<const Holders> parts) : parts_(parts) {
    for (const Holders& part : parts) {
      for (const int counter : part.counters) counters_[counter].parts.push_back(&part);
    }
  }

  // False if it has been decided the other way.
  bool Decide(int counter, bool is_chosen) {
    const auto found = counters_.find(counter);
    if (found == counters_.end()) return true;
    if (found->second.is_chosen) return *found->second.is_chosen == is_chosen;
    found->second.is_chosen = is_chosen;
    pending_.insert(pending_.end(), found->second.parts.begin(), found->second.parts.end());
    return true;
  }

  // Once all time is decided, each part that is still open has a week and a month. Either will do,
  // so no choice has to be taken back.
  std::optional<std::vector<int>> Solve() {
    for (const Holders& part : parts_) pending_.push_back(&part);
    std::vector<int> chosen;
    for (auto& [number, counter] : counters_) {
      if (!Propagate()) return std::nullopt;
      if (!counter.is_chosen) Decide(number, true);
      if (counter.is_chosen == true) chosen.push_back(number);
    }
    return Propagate() ? std::optional(chosen) : std::nullopt;
  }

 private:
  struct Counter {
    std::optional<bool> is_chosen;
    std::vector<const Holders*> parts;
  };

  // False if some part is in no counter, or in two.
  bool Propagate() {
    while (!pending_.empty()) {
      const Holders& part = *pending_.back();
      pending_.pop_back();
      int chosen = 0;
      absl::InlinedVector<int, 3> open;
      for (const int number : part.counters) {
        const std::optional<bool> is_chosen = counters_[number].is_chosen;
        if (!is_chosen) open.push_back(number);
        chosen += is_chosen == true ? 1 : 0;
      }
      const bool is_wanting = chosen == 0 && !part.may_be_left_out;
      if (chosen > 1 || (is_wanting && open.empty())) return false;
      if (is_wanting && open.size() == 1) Decide(open.front(), true);
      for (const int number : open) {
        if (chosen == 1) Decide(number, false);
      }
    }
    return true;
  }

  std::span<const Holders> parts_;
  std::map<int, Counter, std::greater<>> counters_;  // The widest first.
  std::vector<const Holders*> pending_;              // One of their counters has been decided.
};

}  // namespace

std::optional<std::vector<int>> DisjointCover(std::span<const Holders> parts,
                                              std::span<const int> excluded) {
  for (const bool with_all_time : {true, false}) {
    Solver solver(parts);
    for (const int counter : excluded) solver.Decide(counter, false);
    if (!solver.Decide(calendar::Span::kAllTimeNumber, with_all_time)) continue;
    if (auto chosen = solver.Solve()) return chosen;
  }
  return std::nullopt;
}

}  // namespace footfall::series
