// Finds how a snapshot is related to an AOF where no record says so, because Redis or release 0.1
// wrote it. The evidence is in the files' bytes, so it survives a copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "formats/rdb/reader.h"
#include "formats/resp/request_parser.h"

namespace footfall::persistence {

// When the RDB that a file starts with was taken, in Unix seconds, if it says.
std::optional<std::int64_t> WhenTaken(io::FileSystem& files, const std::filesystem::path& path);

// Compares a snapshot with the keyspace while the AOF is loaded into that. Keys that have expired
// do not count. No shard lock may be held.
class Comparison {
 public:
  // One side covers the other if it has each of its keys, with the same value or with a sketch or a
  // counter that has grown.
  struct Result {
    bool is_same = true;
    bool log_covers = true;
    bool snapshot_covers = true;
    bool snapshot_has_news = false;  // A value or a deadline that its key never had in the AOF.
    bool snapshot_has_other_types = false;
  };

  Comparison(io::FileSystem& files, std::filesystem::path snapshot, keyspace::Keyspace& keyspace,
             std::int64_t now_ms);

  // These two find the news, and are needed for nothing else.
  absl::Status Begin();
  void BeforeCommand(resp::Arguments args);

  absl::StatusOr<Result> Finish();

 private:
  // A key of the snapshot, in brief.
  struct Saved {
    std::uint32_t database;
    std::int64_t deadline_ms;
    std::uint64_t count;  // Of a sketch. It is much quicker to find than the hash.
    std::size_t hash;
  };
  using Visit = absl::FunctionRef<void(std::string_view, const Saved&, const keyspace::Value&)>;
  using Look = absl::FunctionRef<void(const keyspace::Value&, std::int64_t deadline_ms)>;

  static bool Matches(const Saved& saved, const keyspace::Value& value, std::int64_t deadline_ms);

  absl::StatusOr<rdb::Summary> ReadSnapshot(Visit visit) const;
  bool LookUp(std::uint32_t database, std::string_view name, Look look) const;
  bool IsLoaded(std::string_view name, const Saved& saved) const;
  void DropAllSeen();
  bool IsLive(std::int64_t deadline_ms) const;
  std::uint64_t CountLiveKeys() const;

  io::FileSystem& files_;
  const std::filesystem::path snapshot_;
  keyspace::Keyspace& keyspace_;
  const std::int64_t now_ms_;
  std::multimap<std::string, Saved, std::less<>> unseen_;  // By name.
};

}  // namespace footfall::persistence
