#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/fingerprint.h"
#include "data/persistence/options.h"
#include "formats/aof/manifest.h"
#include "formats/aof/reader.h"
#include "formats/rdb/decoder.h"

namespace footfall::persistence {

// Repeats a command from the AOF. kUnimplemented means one that Footfall does not have.
using Replay = std::function<absl::Status(resp::Arguments)>;

// Fills the keyspace and the script cache from files or a primary, and logs what it loaded and
// left. After an error they hold a part, and must not be served.
class Loader : private aof::Visitor {
 public:
  Loader(io::FileSystem& files, Options options, keyspace::Keyspace& keyspace,
         const ScriptStore& scripts, std::int64_t now_ms);

  // No file is no error.
  absl::Status LoadSnapshot();
  // Of the file that that has loaded.
  const std::optional<Fingerprint>& snapshot_fingerprint() const { return snapshot_fingerprint_; }

  // Reads a primary's snapshot into the keyspace's staging, and leaves `in` after it. Returns the
  // database that the primary's stream goes on in.
  absl::StatusOr<int> StageSnapshot(rdb::Decoder& in);

  // The files are left as they are, a torn tail included.
  absl::StatusOr<std::vector<aof::FileSummary>> LoadAof(const std::filesystem::path& directory,
                                                        const aof::Manifest& manifest,
                                                        const Replay& replay);
  // For a caller that has emptied the keyspace again.
  void ForgetAof() { is_from_footfall_ = has_ledgers_ = false; }

  // Whether Footfall wrote any of what has been loaded, and if so whether that was release 0.1.
  bool is_from_footfall() const { return is_from_footfall_; }
  bool is_from_first_release() const { return is_from_footfall_ && !has_ledgers_; }

 private:
  absl::Status OnRecord(const rdb::Record& record) override;
  void OnAux(std::string_view name, std::string_view value) override;
  void OnFileStart() override;
  absl::Status OnCommand(resp::Arguments args) override;

  bool IsObsolete(const rdb::Record& record) const;
  absl::Status CheckTail(const aof::FileSummary& file) const;

  io::FileSystem& files_;
  const Options options_;
  keyspace::Keyspace& keyspace_;
  const ScriptStore& scripts_;
  const keyspace::Context context_;
  const Replay* replay_ = nullptr;
  bool is_staging_ = false;
  bool is_from_footfall_ = false;
  bool has_ledgers_ = false;
  std::optional<Fingerprint> snapshot_fingerprint_;
  std::uint64_t expired_keys_ = 0;
  std::map<std::string, std::uint64_t> skipped_commands_;
};

}  // namespace footfall::persistence
