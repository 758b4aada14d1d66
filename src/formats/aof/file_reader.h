// Reads one file of a log: an RDB, commands, or the first and then the second. Commands may be in
// frames or not, by turns. docs/internals/formats.md says what counts as torn and what as damage.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/status.h"
#include "formats/rdb/reader.h"
#include "formats/rdb/record.h"
#include "formats/resp/request_parser.h"

namespace footfall::aof {

// Views last only for the call. A failure ends the read.
class Visitor {
 public:
  virtual ~Visitor() = default;

  // Each file starts in database 0.
  virtual void OnFileStart() = 0;

  // From an RDB, whose checksum comes last: if the read fails, discard them all.
  virtual absl::Status OnRecord(const rdb::Record& record) = 0;
  virtual void OnAux(std::string_view name, std::string_view value) = 0;

  // Never empty, and never MULTI or EXEC. A transaction's commands come only once its EXEC has been
  // read, and a frame's only once its checksum holds.
  virtual absl::Status OnCommand(resp::Arguments arguments) = 0;
};

struct ReadOptions {
  // Pass over an RDB's data other than strings, instead of refusing the file.
  bool skip_unsupported_types = false;
};

struct FileSummary {
  bool is_torn() const { return good_bytes < size_bytes; }

  std::filesystem::path path;
  std::uint64_t size_bytes = 0;
  std::uint64_t good_bytes = 0;  // To the end of the last whole RDB, frame, transaction or command.
  std::uint64_t keys = 0;
  std::uint64_t commands = 0;
  std::map<std::string, std::uint64_t> skipped;  // By type, such as "hash".
  std::uint64_t unframed_commands = 0;           // Those that no checksum covers.
  bool has_opening_frame = false;
  bool starts_with_rdb = false;
  std::optional<rdb::Summary> rdb;  // Once that has been read to its end.
};

// Reads untrusted bytes, in memory proportional to their largest frame, transaction or command.
//
// A torn tail is not a failure, and damage is kDataLoss. A message gives the offset but not the
// file. `summary` is filled as the read goes, so after a failure it has all but `size_bytes`. If
// its `path` ends in ".rdb", the bytes may not be empty or torn from their very start.
absl::Status ReadLogFile(io::Source& source, const ReadOptions& options, Visitor& visitor,
                         FileSummary& summary);

}  // namespace footfall::aof
