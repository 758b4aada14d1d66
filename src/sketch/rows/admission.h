#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "sketch/rows/contents.h"
#include "sketch/rows/visit.h"

namespace footfall::rows {

// Knows exactly which values and rows a table has, as hashes. Few tables come near their limits, so
// each set is made only when it is first asked about. From then on it must hear of every visit.
class Admission {
 public:
  bool Tracks(std::string_view dimension) const { return values_.contains(dimension); }
  bool tracks_rows() const { return rows_.has_value(); }
  std::size_t allocated_bytes() const;

  // Whether the table has it, or has fewer than `most` and so may take it.
  bool AdmitValue(const Contents& contents, const Label& label, std::size_t most);
  bool AdmitRow(const Contents& contents, const Visit& visit, std::size_t most);

 private:
  using Hashes = absl::flat_hash_set<std::uint64_t>;

  std::map<std::string, Hashes, std::less<>> values_;  // By dimension.
  std::optional<Hashes> rows_;
};

}  // namespace footfall::rows
