#include "tools/reading_flags.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <vector>

#include "base/glob.h"
#include "base/numbers.h"
#include "sketch/rows/visit.h"
#include "tools/logs/timestamp.h"
#include "tools/logs/words.h"

namespace footfall::cli {
namespace {

using importer::Reason;
using importer::ScanOptions;
using importer::Trim;

absl::StatusOr<std::vector<std::string>> SplitFields(std::string_view list) {
  std::vector<std::string> fields;
  for (std::string_view rest = list; !rest.empty();) {
    fields.emplace_back(Trim(importer::TakeUntil(rest, ',')));
    if (fields.back().empty()) return Error("{} has an empty name of a field", Quoted(list));
  }
  return fields;
}

absl::Status AddKept(ScanOptions& options, std::string_view list) {
  const auto names = std::span(Reason::kNames).first(options.kept.size());
  while (!list.empty()) {
    const std::string_view name = Trim(importer::TakeUntil(list, ','));
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      return Error("unknown --keep {}; expected robots, assets, errors or probes", Quoted(name));
    }
    options.kept.set(found - names.begin());
  }
  return absl::OkStatus();
}

absl::Status AddCondition(std::vector<importer::FieldGlob>& conditions, Text text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    return Error("{} is not FIELD=GLOB, such as 'page=/admin/*'", Quoted(text));
  }
  conditions.push_back({text.substr(0, equals), text.substr(equals + 1)});
  if (GlobIsTooComplex(conditions.back().glob)) return Error("{} is too complex", Quoted(text));
  return absl::OkStatus();
}

absl::Status AddRobots(ScanOptions& options, Text path) {
  std::ifstream file(path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    std::string_view rest = line;
    if (++number == 1) importer::TakeWord(rest, "\xef\xbb\xbf");
    const std::string pattern(Trim(importer::TakeUntil(rest, '\r')));
    if (pattern.empty() || pattern.starts_with('#')) continue;
    FOOTFALL_RETURN_IF_ERROR(
        Annotate(importer::CheckRobotPattern(pattern), fmt::format("{}:{}", path, number)));
    options.robots.push_back(pattern);
  }
  return file.eof() ? absl::OkStatus() : SystemError(errno, "--robots " + path);
}

absl::Status AddProxies(ScanOptions& options, std::string_view list) {
  while (!list.empty()) {
    const auto network = importer::Network::Parse(Trim(importer::TakeUntil(list, ',')));
    if (!network.ok()) return Annotate(network.status(), "--trusted-proxy");
    options.trusted_proxies.push_back(*network);
  }
  return absl::OkStatus();
}

absl::StatusOr<int> ParsePrefix(std::string_view text) {
  const std::int64_t bits = ParseInteger(text).value_or(0);
  if (bits >= 1 && bits <= importer::kAddressBits) return static_cast<int>(bits);
  return Error("--ipv6-prefix {} is not a number of bits from 1 to 128", Quoted(text));
}

absl::Status AddDimension(ScanOptions& options, Text text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const std::string field = equals == std::string::npos ? name : text.substr(equals + 1);
  FOOTFALL_RETURN_IF_ERROR(rows::CheckDimension(name));
  if (field.empty()) return Error("--dimension {} names no field", Quoted(text));
  auto& dimensions = options.dimensions;
  if (!dimensions.emplace(name, field).second) {
    return Error("the dimension {} is given twice", Quoted(name));
  }
  if (dimensions.size() + 2 - dimensions.count("page") - dimensions.count("source") >
      rows::kMaxLabels) {
    return Error("there can be at most {} dimensions, with page and source", rows::kMaxLabels);
  }
  return absl::OkStatus();
}

absl::Status AddSites(ScanOptions& options, std::string_view list) {
  while (!list.empty()) {
    const std::string_view site = Trim(importer::TakeUntil(list, ','));
    const std::string_view host = importer::Url::Split(site).host;
    importer::PlainHost(host.empty() ? site : host, options.sites.emplace_back());
  }
  return absl::OkStatus();
}

constexpr ValueFlag<ScanOptions> kReadingFlags[] = {
    {"--format", "FORMAT", "combined, alb, s3, w3c, jsonl, csv or tsv. Default: detected.",
     [](ScanOptions& o, Text v) { return Store(o.format, importer::ParseFormat(v)); }},
    {"--log-format", "LINE", "The server's own log_format or LogFormat line.",
     [](ScanOptions& o, Text v) { return Store(o.log_format, importer::ParseLogFormat(v)); }},
    {"--columns", "NAME,NAME", "The columns of a table that has no header.",
     [](ScanOptions& o, Text v) { return Store(o.columns, SplitFields(v)); }},
    {"--encoding", "NAME", "Of the text, such as GBK. Default: UTF-8.",
     [](ScanOptions& o, Text v) { return Store(o.encoding, v); }},
    {"--time", "FIELD[,FIELD]", "The time, or a date and a time. Default: detected.",
     [](ScanOptions& o, Text v) { return Store(o.fields.time, SplitFields(v)); }},
    {"--date-format", "FORMAT", "How dates are spelled, such as '%d/%m/%Y'.",
     [](ScanOptions& o, Text v) { return importer::CheckDateFormat(o.date_format = v); }},
    {"--input-time-zone", "ZONE", "Of times with no offset. Default: the file's, or the series'.",
     [](ScanOptions& o, Text v) { return Store(o.input_zone, calendar::Zone::Load(v)); }},
};

constexpr char kCountingGroup[] = "Counting";
constexpr ValueFlag<ScanOptions> kCountingFlags[] = {
    {"--keep", "KIND", "Also count robots, assets, errors or probes.",
     [](ScanOptions& o, Text v) { return AddKept(o, v); }, true},
    {"--where", "FIELD=GLOB", "Count only the lines that match.",
     [](ScanOptions& o, Text v) { return AddCondition(o.where, v); }, true},
    {"--exclude", "FIELD=GLOB", "Leave out the lines that match.",
     [](ScanOptions& o, Text v) { return AddCondition(o.exclude, v); }, true},
    {"--robots", "FILE", "More robots: a regular expression on each line.", AddRobots, true},
    {"--visitor", "FIELD[,FIELD]", "What tells visitors apart. Default: the client address.",
     [](ScanOptions& o, Text v) { return Store(o.fields.visitor, SplitFields(v)); }},
    {"--trusted-proxy", "CIDR", "Believe its X-Forwarded-For, as a private address's is.",
     [](ScanOptions& o, Text v) { return AddProxies(o, v); }, true},
    {"--ipv6-prefix", "BITS", "Count IPv6 networks of this size, such as 64.",
     [](ScanOptions& o, Text v) { return Store(o.ipv6_bits, ParsePrefix(v)); }},
    {"--dimension", "NAME=FIELD", "Add a dimension, or replace page or source.", AddDimension,
     true},
    {"--site", "HOST", "A host of the site itself, which is then no source.",
     [](ScanOptions& o, Text v) { return AddSites(o, v); }, true},
};

}  // namespace

void DeclareReadingFlags(CLI::App& app, ScanOptions& options) {
  DeclareValueFlags(app, kReadingFlags, "Reading");
  app.add_flag_callback(
         "--all-requests", [&options] { options.kept.set(); },
         "Count every request. Default: people's page views.")
      ->group(kCountingGroup);
  DeclareValueFlags(app, kCountingFlags, kCountingGroup);
  app.add_flag_callback(
         "--no-dimensions", [&options] { options.sends_dimensions = false; }, "Send totals only.")
      ->group(kCountingGroup);
}

absl::Status ApplyReadingFlags(const CLI::App& app, ScanOptions& options) {
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kReadingFlags, options));
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kCountingFlags, options));
  if (!options.sends_dimensions && !options.dimensions.empty()) {
    return Error("give --dimension or --no-dimensions, not both");
  }
  if (!options.log_format.empty() && (app.count("--format") > 0 || !options.columns.empty())) {
    return Error("--log-format gives the whole format, so it takes no --format or --columns");
  }
  return absl::OkStatus();
}

}  // namespace footfall::cli
