#include "data/reports/window.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace footfall::series {
namespace {

// A queue of sketches that gives their union. A union cannot be undone, so it is two stacks: new
// sketches join one running union, and old ones leave from a stack in which each has the union of
// itself and those after it. Each sketch is thus merged three times, however long it stays.
class SlidingUnion {
 public:
  void Push(hll::Sketch sketch) {
    newer_union_.Add(newer_.emplace_back(std::move(sketch)).registers());
    newer_union_.ranks();  // It reads the sketch only now.
  }

  void Pop() {
    if (older_.empty()) {
      hll::Union later;
      for (; !newer_.empty(); newer_.pop_back()) {
        later.Add(newer_.back().registers());
        older_.emplace_back(later.ranks());
      }
      newer_union_ = {};
    }
    older_.pop_back();
  }

  std::uint64_t Count() const {
    hll::Union all = newer_union_;
    if (!older_.empty()) all.Add(older_.back());
    return all.Estimate();
  }

 private:
  std::deque<hll::Sketch> newer_;
  hll::Union newer_union_;
  std::deque<hll::Registers> older_;  // The oldest is last.
};

// The same at high precision. It knows in how many of its sets each listed visitor is, so an exact
// count costs nothing more for a longer window. An estimate merges them all again.
class SlidingFineUnion {
 public:
  void Push(const fine::Set* set) {
    const std::optional<fine::Set>& own =
        sets_.emplace_back(set != nullptr ? std::optional(set->Flatten()) : std::nullopt);
    if (!own || !own->is_exact()) return;
    for (const fine::Token token : own->tokens()) ++occurrences_[token];
  }

  void Pop() {
    const std::optional<fine::Set> oldest = std::move(sets_.front());
    sets_.pop_front();
    if (!oldest || !oldest->is_exact()) return;
    for (const fine::Token token : oldest->tokens()) {
      if (const auto found = occurrences_.find(token); --found->second == 0)
        occurrences_.erase(found);
    }
  }

  // Empty if a day has standard precision.
  std::optional<std::uint64_t> Count() const {
    fine::Set all;
    for (const std::optional<fine::Set>& set : sets_) {
      if (!set) return std::nullopt;
      all.Add(*set);
    }
    return all.is_exact() ? occurrences_.size() : all.Count().count;
  }

 private:
  std::deque<std::optional<fine::Set>> sets_;
  absl::flat_hash_map<fine::Token, int> occurrences_;
};

// What adds up over the days of a window, and so can be taken away again.
struct Sums {
  void Add(const Sums& other, int sign) {
    with_key += sign * other.with_key;
    expired += sign * other.expired;
    lacking_more += sign * other.lacking_more;
    with_views += sign * other.with_views;
    without_views += sign * other.without_views;
    views += sign * other.views;
  }

  int with_key = 0;
  int expired = 0;
  int lacking_more = 0;
  int with_views = 0;
  int without_views = 0;
  __int128 views = 0;
};

class Window {
 public:
  Window(const Reader& reader, const Query& query, std::int64_t length, Day first)
      : reader_(reader), query_(query), length_(length), next_(first) {}

  std::optional<Failure> SlideTo(Day last) {
    for (; next_ <= last; ++next_) {
      Reading reading;
      if (auto failure = reader_.Read(query_, {{next_, next_}}, Reader::Detail::kStep, reading))
        return failure;
      const StepFacts facts = StepFacts::Of(reading, {next_, next_}, {next_, next_}, query_.today);
      const std::optional<std::int64_t> views = reading.views.total();
      days_.push_back({facts.has_key, facts.has_expired_day, facts.lacks_more, views.has_value(),
                       facts.has_key && !facts.has_expired_day && !views, views.value_or(0)});
      sums_.Add(days_.back(), +1);
      visitors_.Push(reading.visitors.Union());
      fine_visitors_.Push(reading.visitors.fine());
      if (std::ssize(days_) <= length_) continue;
      sums_.Add(days_.front(), -1);
      days_.pop_front();
      visitors_.Pop();
      fine_visitors_.Pop();
    }
    return std::nullopt;
  }

  TrendStep AsStep(std::string label) const {
    const StepFacts facts{.has_key = sums_.with_key > 0,
                          .has_expired_day = sums_.expired > 0,
                          .has_only_expired_days = sums_.expired == std::ssize(days_),
                          .lacks_more = sums_.lacking_more > 0};
    TrendStep step{std::move(label), facts.status()};
    if (step.status != TrendStep::Status::kOk && step.status != TrendStep::Status::kPartial)
      return step;
    step.visitors = fine_visitors_.Count();
    if (!step.visitors) step.visitors = visitors_.Count();
    if (sums_.with_views > 0 && sums_.without_views == 0 && sums_.views <= INT64_MAX)
      step.views = static_cast<std::int64_t>(sums_.views);
    return step;
  }

 private:
  const Reader& reader_;
  const Query& query_;
  const std::int64_t length_;
  Day next_;
  std::deque<Sums> days_;
  Sums sums_;
  SlidingUnion visitors_;
  SlidingFineUnion fine_visitors_;
};

}  // namespace

std::optional<Failure> ReadRollingTrend(const Reader& reader, const Query& query, Days days,
                                        Unit unit, std::int64_t window, Trend& trend) {
  const auto window_of = [&](Day day) {
    const Day last = std::min(Around(day, unit).last, days.last);
    return Period{{std::max(last - (window - 1), calendar::kFirstDay), last}};
  };
  Window sliding(reader, query, window, window_of(days.first).days.first);
  for (Day day = days.first; day <= days.last; day = StartAfter(day, unit, 1)) {
    const Period period = window_of(day);
    if (day > query.today) {
      trend.push_back({Label(day, unit), TrendStep::Status::kFuture});
    } else if (reader.MayReadRollUps(query, period)) {  // Which cannot be had day by day.
      Reading reading;
      if (auto failure = reader.Read(query, period, Reader::Detail::kStep, reading)) return failure;
      trend.push_back(MakeStep(Label(day, unit),
                               StepFacts::Of(reading, period.days, period.days, query.today),
                               reading));
    } else {
      if (auto failure = sliding.SlideTo(period.days.last)) return failure;
      trend.push_back(sliding.AsStep(Label(day, unit)));
    }
  }
  return std::nullopt;
}

}  // namespace footfall::series
