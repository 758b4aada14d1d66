#include "tools/import/report.h"

#include <optional>
#include <vector>

namespace footfall::importer {
namespace {

std::string TableRow(std::string_view label, std::int64_t visits,
                     std::span<const hll::Sketch* const> sketches,
                     std::optional<std::size_t> exact) {
  const std::uint64_t estimate = hll::CountUnion(sketches);
  std::string row = fmt::format("{:<10} {:>12} {:>12}", label, visits, estimate);
  if (!exact) return row;
  const double error = static_cast<double>(estimate) / static_cast<double>(*exact) - 1;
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
  std::vector<const hll::Sketch*> sketches;
  for (const auto& [day, count] : tally.days()) {
    visits += count.visits;
    sketches.push_back(&count.sketch);
    table += TableRow(calendar::Label(day), count.visits, std::span(sketches).last(1),
                      if_exact(count.exact.size()));
    if (const auto result = results.find(day); result != results.end()) {
      table += "  " + result->second;
    }
    table += '\n';
  }
  return table + TableRow("all", visits, sketches, if_exact(tally.exact_visitors())) + '\n';
}

}  // namespace footfall::importer
