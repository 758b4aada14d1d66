// What an import prints.
#pragma once

#include <map>
#include <string>

#include "data/calendar/day.h"
#include "data/calendar/zone.h"
#include "tools/import/tally.h"
#include "tools/logs/scanner.h"

namespace footfall::importer {

// How the files were read, and which lines were left out.
std::string DescribeScan(const Account& account, const calendar::Zone& zone);

// A row for each day and one for them all. `results` adds a column, unless it is empty.
std::string DayTable(const Tally& tally, const std::map<calendar::Day, std::string>& results);

// These fail if nothing should be sent.
absl::Status CheckScan(const Scanner& scanner, double max_unreadable_percent);
absl::Status CheckSomethingCounts(const Account& account);

}  // namespace footfall::importer
