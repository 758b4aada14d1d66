#include "unit/tools/logs/scan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace footfall::importer {

absl::Status Scanned::Add(const Entry& entry) {
  std::string text;
  for (std::size_t i = 0; i < entry.labels.size(); i += 2) {
    text += fmt::format("{}{}={}", i > 0 ? " " : "", entry.labels[i], entry.labels[i + 1]);
  }
  entries.push_back(fmt::format("{} {} {} [{}] {}{}", calendar::Label(entry.day),
                                entry.time_ms.value_or(-1), entry.counts ? entry.visitor : "-",
                                text, entry.text, entry.has_line_ending ? "" : "..."));
  if (!entry.counts) return absl::OkStatus();
  days[calendar::Label(entry.day)].emplace(entry.visitor);
  labels.push_back(text);
  return absl::OkStatus();
}

Scanned Scan(std::string_view bytes, const ScanOptions& options, std::string_view zone) {
  Scanned scanned;
  Scanner scanner(options, calendar::Zone::Load(zone).value());
  scanned.error = Message(scanner.Scan("log", std::make_unique<io::StringSource>(bytes), scanned));
  scanned.account = scanner.account();
  scanned.proxy_error = Message(scanner.CheckForProxy());
  return scanned;
}

VisitorsByDay OnTheSeventh(std::set<std::string> visitors) {
  return {{"2026-11-07", std::move(visitors)}};
}

ScanOptions By(std::vector<std::string> visitor) {
  ScanOptions options{.fields = {std::move(visitor)}};
  options.kept.set();
  return options;
}

VisitorsByDay Visitors(std::string_view bytes, const ScanOptions& options, std::string_view zone) {
  const Scanned scanned = Scan(bytes, options, zone);
  EXPECT_EQ(scanned.error, "");
  EXPECT_THAT(scanned.account.first_unreadable, testing::IsEmpty());
  return scanned.days;
}

}  // namespace footfall::importer
