#include "tools/logs/scan_options.h"

#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace footfall::importer {

absl::StatusOr<Format> ParseFormat(std::string_view name) {
  constexpr std::pair<std::string_view, Format> kFormats[] = {
      {"common", Format::kCommon}, {"combined", Format::kCommon}, {"alb", Format::kAlb},
      {"s3", Format::kS3},         {"w3c", Format::kW3c},         {"json", Format::kJson},
      {"jsonl", Format::kJson},    {"csv", Format::kCsv},         {"tsv", Format::kTsv}};
  for (const auto& [known, value] : kFormats) {
    if (EqualsIgnoringCase(name, known)) return value;
  }
  return Error("unknown --format {}; expected common, combined, alb, s3, w3c, jsonl, csv or tsv",
               Quoted(name));
}

std::string ScanOptions::DescribeChoices() const {
  std::set<std::string> choices;
  const auto add = [&](std::string_view flag, std::string_view value) {
    choices.insert(fmt::format("{} {}\n", flag, Quoted(value, value.size())));
  };
  for (std::size_t reason = 0; reason < kept.size(); ++reason) {
    if (kept[reason]) add("--keep", Reason::kNames[reason]);
  }
  for (const auto& [field, glob] : where) add("--where", fmt::format("{}={}", field, glob));
  for (const auto& [field, glob] : exclude) add("--exclude", fmt::format("{}={}", field, glob));
  for (const std::string& pattern : robots) add("--robots", pattern);

  std::string visitor;
  for (const std::string& field : fields.visitor) visitor += (visitor.empty() ? "" : ",") + field;
  add("--visitor", visitor.empty() ? "ip" : visitor);
  for (const Network& network : trusted_proxies) add("--trusted-proxy", network.Name());
  if (ipv6_bits != kAddressBits) add("--ipv6-prefix", std::to_string(ipv6_bits));

  // These decide which part of a line is the visitor, and on which day the line falls.
  std::string layout;
  for (const FormatPiece& piece : log_format) layout += '$' + piece.name + piece.text;
  if (!layout.empty()) add("--log-format", layout);
  if (!columns.empty()) add("--columns", fmt::format("{}", fmt::join(columns, ",")));
  if (!fields.time.empty()) add("--time", fmt::format("{}", fmt::join(fields.time, ",")));
  if (!date_format.empty()) add("--date-format", date_format);
  if (input_zone) add("--input-time-zone", input_zone->name());

  if (!sends_dimensions) add("--no-dimensions", "");
  for (const auto& [name, field] : dimensions)
    add("--dimension", fmt::format("{}={}", name, field));
  for (const std::string& site : sites) add("--site", site);

  std::string text;
  for (const std::string& choice : choices) text += choice;
  return text;
}

}  // namespace footfall::importer
