#include "tools/import/report.h"

#include <optional>
#include <vector>

#include <fmt/format.h>

namespace footfall::importer {
namespace {

std::string TableRow(std::string_view label, std::int64_t visits,
                     std::span<const VisitorSet* const> days, std::optional<std::size_t> exact) {
  const std::uint64_t estimate = VisitorSet::CountUnion(days);
  std::string row = fmt::format("{:<10} {:>12} {:>12}", label, visits, estimate);
  if (!exact) return row;
  const double error =
      *exact == 0 ? 0 : static_cast<double>(estimate) / static_cast<double>(*exact) - 1;
  return row + fmt::format(" {:>12} {:>+7.2f}%", *exact, 100 * error);
}

}  // namespace

std::string DescribeScan(const Account& account, const calendar::Zone& zone) {
  std::string text;
  for (const std::string& layout : account.layouts) text += fmt::format("Format: {}\n", layout);
  text += fmt::format("Time zone: {}\nLines: {} counted, {} without a visitor, {} unreadable",
                      zone.name(), account.visits, account.without_visitor, account.unreadable);
  if (account.above_header > 0) text += fmt::format(", {} above a header", account.above_header);
  text += '\n';
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : account.LeftOut())
    reasons.push_back(fmt::format("{} {}", count, reason));
  if (!reasons.empty()) text += fmt::format("Left out: {}\n", fmt::join(reasons, ", "));
  for (const std::string& line : account.first_unreadable) text += fmt::format("  {}\n", line);
  return text;
}

std::string DayTable(const Tally& tally, const std::map<calendar::Day, std::string>& results) {
  const auto if_exact = [&](std::size_t count) {
    return tally.exact() ? std::optional(count) : std::nullopt;
  };
  std::string table = fmt::format("{:<10} {:>12} {:>12}", "day", "lines", "visitors");
  if (tally.exact()) table += fmt::format(" {:>12} {:>8}", "exact", "error");
  table += results.empty() ? "\n" : "  result\n";

  std::int64_t visits = 0;
  std::vector<const VisitorSet*> sets;
  const Tally::DayCount nothing;
  std::map<calendar::Day, const Tally::DayCount*> days;
  for (const auto& [day, result] : results) days[day] = &nothing;
  for (const auto& [day, count] : tally.days()) days[day] = &count;
  for (const auto& [day, own] : days) {
    const Tally::DayCount& count = *own;
    visits += count.visits;
    sets.push_back(&count.visitors);
    table += TableRow(calendar::Label(day), count.visits, std::span(sets).last(1),
                      if_exact(count.exact.size()));
    if (const auto result = results.find(day); result != results.end()) {
      table += "  " + result->second;
    }
    table += '\n';
  }
  return table + TableRow("all", visits, sets, if_exact(tally.exact_visitors())) + '\n';
}

absl::Status CheckScan(const Scanner& scanner, double max_unreadable_percent) {
  // A rotation banner should not stop a small file.
  constexpr std::int64_t kFewLines = 3;
  const Account& account = scanner.account();
  const bool are_few = max_unreadable_percent > 0 && account.unreadable <= kFewLines &&
                       2 * account.unreadable < account.lines();
  if (!are_few && 100.0 * static_cast<double>(account.unreadable) >
                      max_unreadable_percent * static_cast<double>(account.lines())) {
    return Error("{} of {} lines are unreadable, which is over the {}% of --max-unreadable",
                 account.unreadable, account.lines(), max_unreadable_percent);
  }
  return scanner.CheckForProxy();
}

absl::Status CheckSomethingCounts(const Account& account) {
  if (account.lines() == 0) return Error("the input is empty, or has only headers");
  if (account.visits > 0) return absl::OkStatus();
  return account.LeftOut().empty()
             ? Error("no line has both a visitor and a time")
             : Error("every line was left out; see --keep and --all-requests");
}

}  // namespace footfall::importer
