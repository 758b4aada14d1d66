// Decides at the start whether the AOF or the snapshot has the data, and loads that one. The
// setting appendonly plays almost no part: it says what is written from now on, not what was
// before.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/aof_directory.h"
#include "data/persistence/comparison.h"
#include "data/persistence/loader.h"
#include "data/persistence/options.h"
#include "formats/aof/file_reader.h"

namespace footfall::persistence {

struct LoadedAof {
  AofDirectory::Found found;
  std::vector<aof::FileSummary> files;
};

class Recovery {
 public:
  Recovery(io::FileSystem& files, const Options& options, AofDirectory& directory,
           keyspace::Keyspace& keyspace, Loader& loader, std::int64_t now_ms)
      : files_(files),
        options_(options),
        directory_(directory),
        keyspace_(keyspace),
        loader_(loader),
        now_ms_(now_ms) {}

  // Gives the AOF if that is what it loaded. If each of the two may have data that the other lacks,
  // it changes no file, and fails with a message that says how to keep either.
  absl::StatusOr<std::optional<LoadedAof>> Run(const Replay& replay);

 private:
  using Outcome = absl::StatusOr<std::optional<LoadedAof>>;
  // When a snapshot was taken, as far as that is sure: against the AOF's base and its last write.
  enum class Age { kUnknown, kBeforeBase, kAfterBase, kAfterLog };
  enum class Choice { kAof, kSnapshot, kNeither };

  Outcome FromSnapshot();
  Outcome FromAof(const AofDirectory::Found& found, const Replay& replay);
  Outcome FromAofBesideStranger(const AofDirectory::Found& found, const Replay& replay);
  Outcome FromUnrecordedPair(const AofDirectory::Found& found, const Replay& replay);
  Age AgeOfSnapshot(const AofDirectory::Found& found) const;
  Choice Choose(const Comparison::Result& result, Age age) const;
  Outcome FromSnapshotInstead(const AofDirectory::Found& found, const Replay& replay);
  absl::Status KeepSnapshot();
  absl::Status Conflict(const AofDirectory::Found& found, std::string_view finding) const;

  io::FileSystem& files_;
  const Options& options_;
  AofDirectory& directory_;
  keyspace::Keyspace& keyspace_;
  Loader& loader_;
  const std::int64_t now_ms_;
  std::optional<Fingerprint> snapshot_;  // Of the one beside an AOF.
};

}  // namespace footfall::persistence
