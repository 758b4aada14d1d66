#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <absl/functional/function_ref.h>

#include "io/stream.h"
#include "rdb/record.h"

namespace footfall::rdb {

struct ReadOptions {
  // Pass over data other than strings, instead of refusing the file.
  bool skip_unsupported_types = false;
};

struct Summary {
  int version = 0;
  std::uint64_t keys = 0;                        // The records delivered.
  std::map<std::string, std::uint64_t> skipped;  // By type, such as "hash" or "function library".
};

// Reads an untrusted RDB file of Redis's versions 1 to 14 or Valkey's 80, in memory proportional to
// its longest string. It may take more from `source` than the file holds.
//
// A record's bytes last only for the call of `on_record`. The checksum comes last, so if Read
// fails, discard every record. The code is kDataLoss for a cut or damaged file and kUnimplemented
// for a version or type that we do not support; the message does not name the file. A failure of
// `source` or `on_record` ends the read and is returned as it is.
absl::StatusOr<Summary> Read(io::Source& source, const ReadOptions& options,
                             absl::FunctionRef<absl::Status(const Record&)> on_record);

}  // namespace footfall::rdb
