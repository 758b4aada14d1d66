#pragma once

#include <cstdint>
#include <optional>

#include "data/series/coverage.h"
#include "data/series/failure.h"
#include "data/series/series.h"

namespace footfall::series {

// The views of one or more series.
class Views {
 public:
  // Empty if some day that is held has visitors without views, or if there is no counter at all.
  std::optional<std::int64_t> total() const {
    return is_known_ && has_counter_ ? std::optional(total_) : std::nullopt;
  }

  // Whether adding it to other views would change nothing.
  bool is_empty() const { return is_known_ && !has_counter_; }

  // Days that have expired count with whatever views are left of them.
  void Add(const Series& series, const Ledger& ledger, const Coverage& coverage, Days days,
           const MayUse& may_read);
  // Views that come from elsewhere than the counters. Empty if they cannot be known.
  void Add(std::optional<std::int64_t> views) {
    has_counter_ = true;
    is_known_ &= views && !__builtin_add_overflow(total_, *views, &total_);
  }

 private:
  bool is_known_ = true;
  bool has_counter_ = false;
  std::int64_t total_ = 0;
};

}  // namespace footfall::series
