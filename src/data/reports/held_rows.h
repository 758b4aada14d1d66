#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/series/coverage.h"
#include "data/series/failure.h"
#include "data/series/series.h"
#include "data/series/stored_rows.h"

namespace footfall::series {

// The rows of the keys that answer a period. It is good while the series' shard is held.
class HeldRows {
 public:
  struct OfSpan {
    Span span;
    RowState state;
    const rows::Table* table;  // Null if the state is kNone.
    bool counts_views = true;
  };

  std::optional<Failure> Find(const Series& series, const Ledger& ledger, const Coverage& coverage,
                              Days days);

  const std::vector<OfSpan>& spans() const { return spans_; }
  // False if some views are in a week and a month, both of which are needed.
  bool has_each_view_once() const { return has_each_view_once_; }
  // Empty unless every visitor is in a row.
  std::optional<std::int64_t> TotalViews() const;

 private:
  void ChooseRollUpsForViews(const Ledger& ledger, const Coverage& coverage, Days days);

  std::vector<OfSpan> spans_;
  bool has_each_view_once_ = true;
};

}  // namespace footfall::series
