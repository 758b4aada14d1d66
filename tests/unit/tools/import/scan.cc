#include "unit/tools/import/scan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace footfall::importer {

Scanned Scan(std::string_view bytes, const ScanOptions& options, std::string_view zone) {
  Tally tally(/*exact=*/true);
  Scanner scanner(options, calendar::Zone::Load(zone).value(), tally);
  const absl::Status status = scanner.Scan("log", std::make_unique<io::StringSource>(bytes));
  Scanned scanned{.account = scanner.account(), .error = std::string(Message(status))};
  for (const auto& [day, count] : tally.days()) {
    for (const std::string* visitor : count.exact)
      scanned.days[calendar::Label(day)].insert(*visitor);
  }
  return scanned;
}

VisitorsByDay Visitors(std::string_view bytes, const ScanOptions& options, std::string_view zone) {
  const Scanned scanned = Scan(bytes, options, zone);
  EXPECT_EQ(scanned.error, "");
  EXPECT_THAT(scanned.account.first_unreadable, testing::IsEmpty());
  return scanned.days;
}

}  // namespace footfall::importer
