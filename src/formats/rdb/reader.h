#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "base/io/stream.h"
#include "formats/rdb/decoder.h"
#include "formats/rdb/record.h"

namespace footfall::rdb {

struct ReadOptions {
  // Pass over data other than strings, instead of refusing the file.
  bool skip_unsupported_types = false;

  // If set, is given each field about the file. Like records, they come before the checksum.
  std::function<void(std::string_view name, std::string_view value)> on_aux;

  // The data opens an append-only file, and whatever comes after it is the caller's to judge.
  bool commands_may_follow = false;
};

struct Summary {
  int version = 0;
  std::uint64_t keys = 0;                        // The records delivered.
  std::map<std::string, std::uint64_t> skipped;  // By type, such as "hash" or "function library".
  std::uint64_t size_bytes = 0;                  // To the end of the checksum.
  bool has_checksum = false;
};

// Reads an untrusted RDB file of any version of Redis or Valkey, in memory proportional to its
// longest string. It may take more from `source` than the file holds.
//
// A record's bytes last only for the call of `on_record`. The checksum comes last, so if Read
// fails, discard every record. The code is kDataLoss for a cut or damaged file and kUnimplemented
// for a type or an opcode that we do not support; the message does not name the file. A failure of
// `source` or `on_record` ends the read and is returned as it is.
absl::StatusOr<Summary> Read(io::Source& source, const ReadOptions& options,
                             absl::FunctionRef<absl::Status(const Record&)> on_record);

// The same, for a caller that reads on: `in` must be at its start, and is left after the data.
absl::StatusOr<Summary> Read(Decoder& in, const ReadOptions& options,
                             absl::FunctionRef<absl::Status(const Record&)> on_record);

}  // namespace footfall::rdb
