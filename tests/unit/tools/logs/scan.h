#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/logs/scanner.h"

namespace footfall::importer {

using VisitorsByDay = std::map<std::string, std::set<std::string>>;

struct Scanned final : EntrySink {
  absl::Status Add(const Entry& entry) override;

  VisitorsByDay days;
  std::vector<std::string> labels;   // Of each visit, as "page=/a source=b".
  std::vector<std::string> entries;  // All that each says.
  Account account;
  std::string error;
  std::string proxy_error;
};

// Reads a file named "log", with days in `zone`.
Scanned Scan(std::string_view bytes, const ScanOptions& options = {},
             std::string_view zone = "UTC");

VisitorsByDay OnTheSeventh(std::set<std::string> visitors);

// As --all-requests --visitor does.
ScanOptions By(std::vector<std::string> visitor);

// As Scan, for a file that must be read whole.
VisitorsByDay Visitors(std::string_view bytes, const ScanOptions& options = {},
                       std::string_view zone = "UTC");

}  // namespace footfall::importer
