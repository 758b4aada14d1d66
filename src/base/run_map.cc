#include "base/run_map.h"

#include <climits>

namespace footfall {

RunMap::Run RunMap::RunFrom(int key) const {
  const Run* run = FirstReaching(key);
  if (run == runs_.end()) return {key, INT_MAX, 0};
  return run->first <= key ? Run{key, run->last, run->value} : Run{key, run->first - 1, 0};
}

bool RunMap::Covers(int first, int last) const {
  while (first <= last) {
    const Run run = RunFrom(first);
    if (run.value == 0) return false;
    first = run.last + 1;
  }
  return true;
}

void RunMap::Update(int first, int last, absl::FunctionRef<unsigned(Value)> change) {
  if (first > last) return;
  absl::InlinedVector<Run, 8> changed;
  const auto append = [&](int from, int to, unsigned value) {
    if (from > to || value == 0) return;
    if (!changed.empty() && changed.back().last + 1 == from && changed.back().value == value) {
      changed.back().last = to;
    } else {
      changed.push_back({from, to, static_cast<Value>(value)});
    }
  };

  // The runs that only touch the range are rebuilt too, since they may now join it.
  const Run* const begin = FirstReaching(first - 1);
  const Run* end = begin;
  int next = first;
  for (; end != runs_.end() && end->first <= last + 1; ++end) {
    append(end->first, std::min(end->last, first - 1), end->value);
    if (next < end->first) append(next, end->first - 1, change(0));
    const int from = std::max(end->first, first);
    const int to = std::min(end->last, last);
    if (from <= to) append(from, to, change(end->value));
    append(std::max(end->first, last + 1), end->last, end->value);
    next = end->last + 1;
  }
  if (next <= last) append(next, last, change(0));

  const std::ptrdiff_t at = begin - runs_.begin();
  if (end - begin == std::ssize(changed)) {
    std::ranges::copy(changed, runs_.begin() + at);
    return;
  }
  if (begin != end) runs_.erase(begin, end);
  runs_.insert(runs_.begin() + at, changed.begin(), changed.end());
}

}  // namespace footfall
