// Tells a file's format from its first lines.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "tools/logs/fields.h"
#include "tools/logs/parser.h"
#include "tools/logs/scan_options.h"

namespace footfall::importer {

struct Detected {
  std::unique_ptr<Parser> parser;  // Null while no line has decided.
  std::size_t title_lines = 0;     // Those above the header, which the parser is not to be given.
};

// The first line that fits a format decides. A table's header is the first row that has the wanted
// fields.
class Detector {
 public:
  Detector(const ScanOptions& options, const Schema& schema) : options_(options), schema_(schema) {}

  // Takes the file's next line.
  absl::StatusOr<Detected> Try(std::string_view line);

  // The likeliest reason why no line has decided.
  absl::Status Failure() const;

 private:
  absl::StatusOr<Detected> Choose(Format format) const;
  absl::StatusOr<Detected> TryTable(std::size_t first);
  bool StartsTable(std::span<const std::string_view> cells);

  const ScanOptions& options_;
  const Schema& schema_;
  std::vector<std::string> lines_;
  std::ptrdiff_t widest_ = 1;
  absl::Status not_a_header_;  // Why the widest row was not one.
};

}  // namespace footfall::importer
