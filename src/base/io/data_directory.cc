#include "base/io/data_directory.h"

namespace footfall::io {
namespace {

// The probe stays empty, so that a server on a full disk can still start and answer reads.
absl::Status CreateAndRemove(FileSystem& file_system, const std::filesystem::path& probe) {
  const auto file = file_system.Create(probe);
  if (!file.ok()) return file.status();
  absl::Status status = (*file)->Close();
  status.Update(file_system.Remove(probe));
  return status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DirectoryLock>> OpenDataDirectory(
    FileSystem& file_system, const std::filesystem::path& path) {
  FOOTFALL_RETURN_IF_ERROR(file_system.CreateDirectories(path));
  auto lock = file_system.LockDirectory(path);
  if (!lock.ok()) return lock;
  FOOTFALL_RETURN_IF_ERROR(Annotate(CreateAndRemove(file_system, path / ".footfall-probe"),
                                    "the data directory cannot be written"));
  return lock;
}

}  // namespace footfall::io
