// What persistence needs from the layers above it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace footfall::persistence {

// Save once `seconds` have passed since the last save, if there were at least `changes` changes.
struct SavePoint {
  std::int64_t seconds;
  std::int64_t changes;

  bool operator==(const SavePoint&) const = default;
};

// When the AOF is synced to disk.
enum class SyncPolicy { kAlways, kEverySecond, kNever };

// Each member is the setting of the same name.
struct Options {
  std::filesystem::path snapshot_path() const { return std::filesystem::path(dir) / dbfilename; }

  std::string dir;
  std::string dbfilename;
  std::vector<SavePoint> save;
  bool rdbcompression;
  bool skip_unsupported_types;
  bool appendonly;
  std::string appenddirname;
  std::string appendfilename;
  SyncPolicy appendfsync;
  int auto_aof_rewrite_percentage;
  std::size_t auto_aof_rewrite_min_size;
  bool aof_load_truncated;
};

// Gives the options as they are now, since CONFIG SET can change them. Any thread may call it.
using CurrentOptions = std::function<Options()>;

// The scripts from SCRIPT LOAD, which are stored with the keys. Any thread may call these.
struct ScriptStore {
  using Sources = std::vector<std::shared_ptr<const std::string>>;

  std::function<Sources()> list;
  std::function<absl::Status(std::string_view source)> load;  // Fails if it does not compile.
};

}  // namespace footfall::persistence
