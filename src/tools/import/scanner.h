// Reads files into a tally, and keeps account of the lines that did not go into it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/stream.h"
#include "base/status.h"
#include "data/calendar/zone.h"
#include "tools/import/detection.h"
#include "tools/import/fields.h"
#include "tools/import/tally.h"

namespace footfall::importer {

struct ScanOptions {
  Format format = Format::kAny;
  FieldNames fields;
  std::string date_format;
  std::optional<calendar::Zone> input_zone;  // Of times without an offset.
};

// Blank lines, comments and headers are in none of the counts.
struct Account {
  std::int64_t visits = 0;
  std::int64_t without_visitor = 0;
  std::int64_t unreadable = 0;
  std::int64_t above_header = 0;              // Taken for titles, and not among lines().
  std::vector<std::string> first_unreadable;  // Each is "FILE:LINE: reason".
  std::vector<std::string> layouts;           // Each format and choice of fields, once.

  std::int64_t lines() const { return visits + without_visitor + unreadable; }
};

class Scanner {
 public:
  // Days are those of `zone`.
  Scanner(ScanOptions options, calendar::Zone zone, Tally& tally)
      : options_(std::move(options)), zone_(std::move(zone)), tally_(tally) {}

  // An error starts with `name`, and leaves part of the file in the tally.
  absl::Status Scan(std::string_view name, std::unique_ptr<io::Source> bytes);

  const Account& account() const { return account_; }

 private:
  class File;

  ScanOptions options_;
  calendar::Zone zone_;
  Tally& tally_;
  Account account_;
};

}  // namespace footfall::importer
