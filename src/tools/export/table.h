// The rows of an export of counts, as CSV or as JSON lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sketch/fine/cardinality.h"

namespace footfall::exporter {

enum class Format { kCsv, kJsonLines };

struct Row {
  std::string_view series;
  std::string_view period;
  std::optional<std::string_view> value;  // Empty for a step that has no values.
  std::optional<fine::Cardinality> visitors;
  std::optional<std::int64_t> views;
  std::string_view status;
};

// Each line has its line end.
struct Table {
  std::string Header() const;
  // The upper bound is known only if the status is `ok`.
  std::string Line(const Row& row) const;

  Format format;
  bool has_values;
};

}  // namespace footfall::exporter
