#include "server/config/config_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "base/io/replace_file.h"
#include "server/config/redis_file.h"
#include "server/config/text_file.h"
#include "server/config/toml_file.h"

namespace footfall::config {
namespace {

absl::StatusOr<Settings> SettingsIn(const std::string& text, const std::filesystem::path& path) {
  if (IsToml(text, path)) return ParseTomlFile(text, path);
  Draft draft;
  FOOTFALL_RETURN_IF_ERROR(ApplyRedisFile(text, path, draft));
  return draft.settings();
}

// The result is read back, since a restart will depend on it.
absl::StatusOr<std::string> WithSetting(const std::string& text, const std::filesystem::path& path,
                                        const Setting& setting, const Settings& now) {
  const auto has_value = [&](const absl::StatusOr<Settings>& stored) {
    return stored.ok() && setting.Print(*stored) == setting.Print(now);
  };
  const absl::StatusOr<Settings> before = SettingsIn(text, path);
  if (!before.ok()) return before.status();
  if (has_value(before)) return text;

  absl::StatusOr<std::string> edited = IsToml(text, path) ? WithTomlSetting(text, setting, now)
                                                          : WithRedisSetting(text, setting, now);
  if (edited.ok() && has_value(SettingsIn(*edited, path))) return edited;
  return Error("{} cannot be written to {}; set it there by hand", setting.name, path.string());
}

absl::Status ReplaceKeepingPermissions(io::FileSystem& files, const std::filesystem::path& path,
                                       std::string_view text) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  struct stat before {};
  if (error || stat(target.c_str(), &before) != 0) {
    return SystemError(error ? error.value() : errno, "cannot replace " + path.string());
  }
  FOOTFALL_RETURN_IF_ERROR(
      io::ReplaceFile(files, target, [&](io::Sink& file) { return file.Write(text); }));
  // Only root can give a file away. If its group cannot be kept either, that group gets no rights.
  const bool has_group = chown(target.c_str(), before.st_uid, before.st_gid) == 0 ||
                         chown(target.c_str(), static_cast<uid_t>(-1), before.st_gid) == 0;
  if (chmod(target.c_str(), before.st_mode & (has_group ? 0777 : 0707)) == 0)
    return absl::OkStatus();
  return SystemError(errno, "cannot set the permissions of " + path.string());
}

}  // namespace

absl::Status ConfigFile::Rewrite(const Settings& now) {
  const std::lock_guard lock(mutex_);
  std::error_code ignored;
  if (!is_regular_file(path_, ignored)) return Error("{} is not a regular file", path_.string());
  const absl::StatusOr<std::string> before = ReadTextFile(path_);
  if (!before.ok()) return before.status();

  absl::Status first_fault;
  if (role_is_flag_ && !now.cluster_enabled && now.replicaof != at_start_.replicaof) {
    first_fault = Error("the flag --replicaof would undo the new role; move it into the file");
  }
  std::string text = *before;
  for (const Setting& setting : AllSettings()) {
    if (setting.name == "cluster-enabled") continue;  // A node that joins has a file for that.
    const bool has_changed = setting.Print(now) != setting.Print(at_start_);
    if (setting.name == "replicaof" ? !now.cluster_enabled : has_changed)
      changed_.insert(setting.name);
    if (!changed_.contains(setting.name)) continue;
    const absl::StatusOr<std::string> edited = WithSetting(text, path_, setting, now);
    if (edited.ok()) text = *edited;
    first_fault.Update(edited.status());
  }
  if (text != *before) FOOTFALL_RETURN_IF_ERROR(ReplaceKeepingPermissions(files_, path_, text));
  return first_fault;
}

}  // namespace footfall::config
