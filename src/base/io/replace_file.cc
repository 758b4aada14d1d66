#include "base/io/replace_file.h"

namespace footfall::io {
namespace {

absl::Status WriteAndSync(FileSystem& file_system, const std::filesystem::path& path,
                          absl::FunctionRef<absl::Status(Sink&)> write) {
  const auto file = file_system.Create(path);
  if (!file.ok()) return file.status();
  FOOTFALL_RETURN_IF_ERROR(write(**file));
  FOOTFALL_RETURN_IF_ERROR((*file)->Sync());
  return (*file)->Close();
}

}  // namespace

absl::Status ReplaceFile(FileSystem& file_system, const std::filesystem::path& target,
                         absl::FunctionRef<absl::Status(Sink&)> write) {
  const std::filesystem::path draft = target.native() + ".tmp";

  // Sync first, or a power loss could leave the final name on a partial file.
  absl::Status status = WriteAndSync(file_system, draft, write);
  if (status.ok()) status = file_system.Rename(draft, target);
  if (status.ok()) return file_system.SyncDirectory(DirectoryOf(target));

  file_system.Remove(draft).IgnoreError();  // The first failure is the one to report.
  return status;
}

}  // namespace footfall::io
