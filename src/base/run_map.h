#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

namespace footfall {

// A map from integers to small values, held as runs of neighbours that share a value. So a year of
// days costs as little as one day does. A key that has no value has 0.
class RunMap {
 public:
  using Value = std::uint16_t;

  // Both ends are included.
  struct Run {
    int first;
    int last;
    Value value;

    bool operator==(const Run&) const = default;
  };

  // Gives the inline run a value, or GCC warns that moving an empty map reads none.
  RunMap() : runs_(kInlineRuns) { runs_.pop_back(); }

  bool empty() const { return runs_.empty(); }
  // In order. None has the value 0, and two that touch have different values.
  std::span<const Run> runs() const { return runs_; }
  std::size_t allocated_bytes() const {
    return runs_.capacity() > kInlineRuns ? runs_.capacity() * sizeof(Run) : 0;
  }

  Value At(int key) const { return RunFrom(key).value; }
  // The value of `key`, and the last key from there on that has the same.
  Run RunFrom(int key) const;
  // Whether every key from `first` to `last` has a value.
  bool Covers(int first, int last) const;

  // Calls `visit(Run)` on the runs between those keys, cut to them. It must not change the map.
  template <typename Visit>
  void ForEach(int first, int last, Visit visit) const {
    if (first > last) return;
    for (const Run* run = FirstReaching(first); run != runs_.end() && run->first <= last; ++run) {
      visit(Run{std::max(run->first, first), std::min(run->last, last), run->value});
    }
  }

  // A copy of that part.
  RunMap Within(int first, int last) const {
    RunMap part;
    ForEach(first, last, [&](Run run) { part.Set(run.first, run.last, run.value); });
    return part;
  }

  // Replaces the value of each key from `first` to `last`, 0 included, with `change(value)`.
  void Update(int first, int last, absl::FunctionRef<unsigned(Value)> change);
  void Set(int first, int last, Value value) {
    if (!Append({first, last, value})) Update(first, last, [value](Value) { return value; });
  }
  void SetBits(int first, int last, Value bits) {
    if (!Append({first, last, bits}))
      Update(first, last, [bits](Value value) { return value | bits; });
  }
  void ClearBits(int first, int last, Value bits) {
    Update(first, last, [bits](Value value) { return value & ~bits; });
  }

  bool operator==(const RunMap&) const = default;

 private:
  static constexpr std::size_t kInlineRuns = 1;

  // Most maps are filled in order. False, with nothing done, unless the run comes clear after the
  // rest.
  bool Append(Run run) {
    if (run.value == 0 || run.first > run.last ||
        (!runs_.empty() && run.first <= runs_.back().last + 1))
      return false;
    runs_.push_back(run);
    return true;
  }

  const Run* FirstReaching(int key) const {
    return std::ranges::lower_bound(runs_, key, {}, &Run::last);
  }

  absl::InlinedVector<Run, kInlineRuns> runs_;
};

}  // namespace footfall
