// Reads files into entries, and keeps account of what became of their lines.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/stream.h"
#include "base/status.h"
#include "data/calendar/zone.h"
#include "tools/logs/entry.h"
#include "tools/logs/proxy_watch.h"
#include "tools/logs/scan_options.h"
#include "tools/logs/selector.h"

namespace footfall::importer {

// Blank lines, comments and headers are in none of the counts.
struct Account {
  std::int64_t visits = 0;
  std::int64_t without_visitor = 0;
  std::int64_t unreadable = 0;
  std::array<std::int64_t, std::size(Reason::kNames)> left_out{};  // By Reason.
  std::int64_t above_header = 0;              // Taken for titles, and not among lines().
  std::vector<std::string> first_unreadable;  // Each is "FILE:LINE: reason".
  std::vector<std::string> layouts;           // Each format and choice of fields, once.

  std::int64_t lines() const;
  // The reasons for which any lines were left out, and how many.
  std::vector<std::pair<std::string, std::int64_t>> LeftOut() const;
};

// A file that is read while it is written.
class GrowingFile {
 public:
  virtual ~GrowingFile() = default;

  // Takes the next of the file's text, in UTF-8. Its entries go to the sink at once, unless no line
  // has yet shown the format. An error starts with the file's name, and ends the reading.
  virtual absl::Status Read(std::string_view whole_lines) = 0;
};

class Scanner {
 public:
  // Days are those of `zone`.
  Scanner(ScanOptions options, calendar::Zone zone)
      : options_(std::move(options)), zone_(std::move(zone)) {}
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;

  // Reads a whole file, which may be compressed. An error starts with `name`, and may come after
  // some entries.
  absl::Status Scan(std::string_view name, std::unique_ptr<io::Source> bytes, EntrySink& sink);

  // The scanner and the sink must outlive the file. Several may be open at once.
  std::unique_ptr<GrowingFile> Open(std::string name, EntrySink& sink);

  const Account& account() const { return account_; }

  // Fails if the visitors so far look like proxies, unless --visitor chose them.
  absl::Status CheckForProxy() const { return proxy_watch_.Check(); }

 private:
  class Records;
  class File;

  ScanOptions options_;
  calendar::Zone zone_;
  Selector selector_{options_};
  ProxyWatch proxy_watch_{options_.trusted_proxies};
  Account account_;
};

}  // namespace footfall::importer
