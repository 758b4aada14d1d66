// The list of a log's files, as Redis 7 and later keep it. Each line is pairs of a key and a value,
// with redis-cli's quoting. Unknown keys and comments are passed over.
//
//   # Delete this line if you edit the lines below. Their CRC-32C is 0123abcd
//   file appendonly.aof.2.base.rdb seq 2 type b
//   file appendonly.aof.2.incr.aof seq 2 type i nonempty 1 opening 1
//
// The first line is ours. Without it, a cut or a changed byte could drop a file unnoticed. So are
// the keys `nonempty` and `opening`, without which a file that has been emptied, and perhaps
// appended to since, would pass for a new one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::aof {

struct Part {
  std::string name;       // Of a file beside the manifest.
  std::int64_t sequence;  // From 1.
  bool nonempty = false;  // It starts with a frame or a command that no crash can have torn.
  bool opening = false;   // That is the opening frame.

  bool operator==(const Part&) const = default;
};

struct Manifest {
  std::optional<Part> base;
  std::vector<Part> increments;  // In rising sequence.
  std::vector<Part> history;     // Replaced by a rewrite, and waiting to be deleted.

  bool operator==(const Manifest&) const = default;
};

// The base, then the increments: the files that hold the data, in the order of their replay.
std::vector<Part> LiveParts(const Manifest& manifest);

// Accepts untrusted text, and fails with kDataLoss. The result has a base or an increment, and
// names no file twice.
absl::StatusOr<Manifest> ParseManifest(std::string_view text);

std::string PrintManifest(const Manifest& manifest);

// Fails with kNotFound only if there is no such file.
absl::StatusOr<Manifest> ReadManifest(io::FileSystem& files, const std::filesystem::path& path);

}  // namespace footfall::aof
