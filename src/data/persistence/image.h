#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/keyspace/snapshot.h"
#include "data/persistence/fingerprint.h"
#include "data/persistence/options.h"

namespace footfall::persistence {

// The name of the RDB fields that hold scripts. Redis and Valkey pass over them.
inline constexpr std::string_view kScriptField = "lua";
// Every release names itself in the first of these fields. The second says that series have their
// ledgers, which those of release 0.1 did not.
inline constexpr std::string_view kVersionField = "footfall-ver";
inline constexpr std::string_view kLedgersField = "footfall-ledgers";
// That of the field which tells a replica the database that its primary's stream goes on in.
inline constexpr std::string_view kStreamDatabaseField = "repl-stream-db";

// All that is stored, as it was at one instant: the keys, and the scripts from SCRIPT LOAD. It
// becomes a snapshot file, the base of the AOF or a replica's full sync.
class Image {
 public:
  // Needs every shard lock. The keyspace allows one at a time, so only SnapshotQueue makes them.
  Image(keyspace::Keyspace& keyspace, const ScriptStore& scripts, std::int64_t now_ms)
      : taken_ms_(now_ms),
        lacks_ledgers_(keyspace.lacks_ledgers()),
        keys_(keyspace),
        scripts_(scripts.list()) {}

  // No shard lock may be held for writing or destroying it.

  // Replaces the file atomically and durably. Gives up, with kCancelled, once `cancelled` is set.
  // Call it only once.
  using BeforeRenaming = std::function<void(const Fingerprint&)>;
  absl::StatusOr<Fingerprint> WriteFile(io::FileSystem& files, const std::filesystem::path& path,
                                        bool compress, const std::atomic<bool>& cancelled,
                                        const BeforeRenaming& before_renaming = nullptr);

  // The same, to anywhere, and with more fields about the file.
  using Fields = std::vector<std::pair<std::string_view, std::string>>;
  absl::Status Write(io::Sink& sink, bool compress, const std::atomic<bool>& cancelled,
                     const Fields& fields = {});

  // For a job that wants only some of the keys, in place of Write.
  keyspace::Snapshot& keys() { return keys_; }

  const ScriptStore::Sources& scripts() const { return scripts_; }
  std::uint64_t changes() const { return keys_.counters().changes; }

 private:
  std::int64_t taken_ms_;
  bool lacks_ledgers_;
  keyspace::Snapshot keys_;
  ScriptStore::Sources scripts_;
};

}  // namespace footfall::persistence
