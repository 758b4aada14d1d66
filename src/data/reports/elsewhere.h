#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "data/reports/reader.h"

namespace footfall::series {

// Those of a query's series that other servers hold. Each server reads its own, and gives a Share.
//
// It never waits: an answer that has yet to come is empty. The Reader then finds nothing, and its
// caller must throw the result away, and read again once the answers are there.
class Elsewhere {
 public:
  virtual ~Elsewhere() = default;

  virtual bool Has(std::string_view series) = 0;
  virtual std::optional<std::vector<Share>> Read(const Query& query, const Period& period,
                                                 Reader::Detail detail) = 0;
  virtual std::optional<bool> MayReadRollUps(const Query& query, const Period& period) = 0;
};

}  // namespace footfall::series
