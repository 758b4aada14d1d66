// How logs are read, which of their lines count, and as what.
#pragma once

#include <bitset>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/calendar/zone.h"
#include "tools/logs/address.h"
#include "tools/logs/log_format.h"

namespace footfall::importer {

enum class Format { kAny, kCommon, kAlb, kS3, kW3c, kJson, kCsv, kTsv };

// The value of --format.
absl::StatusOr<Format> ParseFormat(std::string_view name);

// Why a line is left out. --keep can lift those before kWhere.
struct Reason {
  enum Value : std::size_t { kRobots, kAssets, kErrors, kProbes, kWhere, kExclude, kStderr };
  static constexpr std::string_view kNames[] = {"robots",  "assets",    "errors", "probes",
                                                "--where", "--exclude", "stderr"};
};

// Each of these is a field's name, or several with "|" between them.
struct FieldNames {
  std::vector<std::string> visitor;  // Without any, the client's address.
  std::vector<std::string> time;     // Without any, the usual names are looked for.
};

struct FieldGlob {
  std::string field;
  std::string glob;
};

struct ScanOptions {
  Format format = Format::kAny;
  FieldNames fields;
  std::string date_format;
  std::optional<calendar::Zone> input_zone;  // Of times without an offset.
  std::vector<FormatPiece> log_format;
  std::vector<std::string> columns;
  std::string encoding;

  std::bitset<Reason::kWhere> kept;
  std::vector<FieldGlob> where;
  std::vector<FieldGlob> exclude;
  std::vector<std::string> robots;  // Patterns that CheckRobotPattern has passed.

  std::vector<Network> trusted_proxies;
  int ipv6_bits = kAddressBits;

  bool sends_dimensions = true;
  std::map<std::string, std::string> dimensions;  // Their fields, besides page and source.
  std::vector<std::string> sites;                 // Hosts, as PlainHost gives them.

  // The same text for the same choice of lines, visitors and labels, in whatever order the flags
  // came. Servers keep its hash, so a change to it makes them refuse the lines that they know.
  std::string DescribeChoices() const;
};

}  // namespace footfall::importer
