// Builds RDB bytes without the writer, and reads them into something that a test can compare.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "base/check.h"
#include "base/text.h"
#include "formats/rdb/crc64.h"
#include "formats/rdb/reader.h"

namespace footfall::rdb {

// Bytes from a notation such as "FE 00 'key' *8": two hex digits are a byte, quotes make a string
// with a one-byte length, and *N is N bytes of a filler that is not a valid type or length.
inline std::string Bytes(std::string_view notation) {
  std::string bytes;
  while (!notation.empty()) {
    std::size_t used = 1;
    if (notation[0] == '\'') {
      used = notation.find('\'', 1) + 1;
      bytes += static_cast<char>(used - 2);
      bytes += notation.substr(1, used - 2);
    } else if (notation[0] == '*') {
      bytes.append(std::stoul(std::string(notation.substr(1)), &used), '\xEE');
      ++used;
    } else if (notation[0] != ' ') {
      bytes += static_cast<char>(std::stoi(std::string(notation.substr(0, 2)), &used, 16));
      FOOTFALL_CHECK(used == 2);
    }
    notation.remove_prefix(used);
  }
  return bytes;
}

inline std::string WithChecksum(std::string bytes) {
  const std::uint64_t crc = Crc64(bytes);
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(crc >> shift);
  return bytes;
}

inline std::string File(std::string_view items, const std::string& header = "REDIS0009") {
  return WithChecksum(header + Bytes(items) + '\xFF');
}

inline std::string RandomBytes(std::mt19937& random, std::size_t size, unsigned alphabet = 256) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % alphabet);
  return bytes;
}

// A Record that owns its bytes.
struct Entry {
  std::string key;
  std::string value;
  std::optional<std::int64_t> deadline_ms;
  std::uint32_t database = 0;

  bool operator==(const Entry&) const = default;
};

inline std::ostream& operator<<(std::ostream& out, const Entry& entry) {
  return out << Quoted(entry.key) << " = " << Quoted(entry.value) << " in " << entry.database
             << " until " << entry.deadline_ms.value_or(-1);
}

using Entries = std::vector<Entry>;

struct Loaded {
  absl::Status status;
  Summary summary;
  Entries entries;
};

inline const ReadOptions kSkipping{.skip_unsupported_types = true};

inline Loaded Load(io::Source& source, const ReadOptions& options = {}) {
  Loaded loaded;
  const auto summary = Read(source, options, [&](const Record& record) {
    loaded.entries.push_back(
        {std::string(record.key), std::string(record.value), record.deadline_ms, record.database});
    return absl::OkStatus();
  });
  loaded.status = summary.status();
  loaded.summary = summary.value_or(Summary{});
  return loaded;
}

inline Loaded Load(std::string_view file, const ReadOptions& options = {}) {
  io::StringSource source(file);
  return Load(source, options);
}

// The entries of a file that must be sound.
inline Entries EntriesOf(std::string_view file, const ReadOptions& options = {}) {
  const Loaded loaded = Load(file, options);
  EXPECT_EQ(loaded.status, absl::OkStatus());
  return loaded.entries;
}

// The reason, such as "DATA_LOSS: damaged at ...", or "OK".
inline std::string RefusalOf(std::string_view file, const ReadOptions& options = {}) {
  return Load(file, options).status.ToString();
}

}  // namespace footfall::rdb
