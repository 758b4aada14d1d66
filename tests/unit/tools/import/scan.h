#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "tools/import/scanner.h"

namespace footfall::importer {

using VisitorsByDay = std::map<std::string, std::set<std::string>>;

struct Scanned {
  VisitorsByDay days;
  Account account;
  std::string error;
};

// Reads a file named "log", with days in `zone`.
Scanned Scan(std::string_view bytes, const ScanOptions& options = {},
             std::string_view zone = "UTC");

// The same, for a file that must be read whole.
VisitorsByDay Visitors(std::string_view bytes, const ScanOptions& options = {},
                       std::string_view zone = "UTC");

}  // namespace footfall::importer
