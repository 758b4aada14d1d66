#include "config/config_file.h"

#include <string>
#include <system_error>

#include "config/redis_file.h"
#include "config/text_file.h"
#include "config/toml_file.h"
#include "io/replace_file.h"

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
  const std::filesystem::file_status before = std::filesystem::status(target, error);
  if (error) return SystemError(error.value(), "cannot replace " + path.string());
  FOOTFALL_RETURN_IF_ERROR(
      io::ReplaceFile(files, target, [&](io::Sink& file) { return file.Write(text); }));
  std::filesystem::permissions(target, before.permissions(), error);
  return error ? SystemError(error.value(), "cannot set the permissions of " + path.string())
               : absl::OkStatus();
}

}  // namespace

absl::Status ConfigFile::Rewrite(const Settings& now) {
  const std::lock_guard lock(mutex_);
  for (const Setting& setting : AllSettings()) {
    const bool has_changed = setting.Print(now) != setting.Print(at_start_);
    if (setting.name == "replicaof" ? !now.cluster_enabled : has_changed) changed_.insert(&setting);
  }

  std::error_code ignored;
  if (!is_regular_file(path_, ignored)) return Error("{} is not a regular file", path_.string());
  const absl::StatusOr<std::string> before = ReadTextFile(path_);
  absl::StatusOr<std::string> text = before;
  for (const Setting* setting : changed_) {
    if (text.ok()) text = WithSetting(*text, path_, *setting, now);
  }
  if (!text.ok() || *text == *before) return text.status();
  return ReplaceKeepingPermissions(files_, path_, *text);
}

}  // namespace footfall::config
