#include "server/config/redis_file.h"

#include <glob.h>

#include <algorithm>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "base/words.h"
#include "server/config/text_file.h"

namespace footfall::config {
namespace {

using Arguments = std::span<const std::string>;

std::string Joined(Arguments arguments) { return fmt::format("{}", fmt::join(arguments, " ")); }

std::filesystem::path InDir(const Settings& settings, const std::string& path) {
  if (settings.dir == "." || settings.dir == "./") return path;
  return std::filesystem::path(settings.dir) / path;
}

// In sorted order. A pattern may match nothing, but a plain name stands for itself.
absl::StatusOr<std::vector<std::string>> ExpandWildcards(const std::string& pattern) {
  if (pattern.find_first_of("*?[") == std::string::npos) return std::vector{pattern};
  const auto is_fatal = [](const char*, int code) { return code == ENOENT ? 0 : 1; };
  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread at the start.
  const int result = glob(pattern.c_str(), 0, is_fatal, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (result != 0 && result != GLOB_NOMATCH) return Error("cannot list {}", Quoted(pattern));
  return paths;
}

absl::Status CheckArguments(const Setting& setting, Arguments arguments) {
  const Field& field = setting.field;
  if (arguments.empty()) {
    return Error("{} needs a value: expected {}", setting.name, field.expected);
  }
  if (arguments.size() > 1 && arguments.front() == "=") {
    return Error(R"(redis.conf has no "=" after {}; a TOML file's name ends in .toml)",
                 setting.name);
  }
  if (arguments.size() > 1 && !field.is_list()) {
    return Error("{} takes one value: quote one with spaces, and give a comment its own line",
                 setting.name);
  }
  return absl::OkStatus();
}

class RedisFileReader {
 public:
  explicit RedisFileReader(Draft& draft) : draft_(draft) {}

  absl::Status Apply(std::string_view text, const std::filesystem::path& path) {
    open_files_.push_back(path);
    std::istringstream lines{std::string(text)};
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      FOOTFALL_RETURN_IF_ERROR(ApplyLine(line, fmt::format("{}:{}", path.string(), ++number)));
    }
    open_files_.pop_back();
    return absl::OkStatus();
  }

 private:
  absl::Status ApplyLine(std::string_view line, const std::string& place) {
    const std::size_t start = line.find_first_not_of(" \t\v\f");
    if (start == std::string_view::npos || line[start] == '#') return absl::OkStatus();
    const std::optional<std::vector<std::string>> words = SplitWords(line);
    if (!words) return Error("{}: a quote is not closed, or has no space after it", place);
    const std::string& name = words->front();
    const Arguments arguments = Arguments(*words).subspan(1);

    if (HasControlCharacter(name)) return Error("{}: the name has a control character", place);
    if (EqualsIgnoringCase(name, "include")) return Include(arguments, place);
    if (const Setting* setting = FindSetting(name)) {
      follows_secret_ = setting->field.is_secret;
      FOOTFALL_RETURN_IF_ERROR(Annotate(CheckArguments(*setting, arguments), place));
      return draft_.Set(*setting, setting->field.Join(arguments), place);
    }
    if (const std::optional<ForeignDirective> directive = FindForeignDirective(name)) {
      follows_secret_ = std::ranges::count(kSecretDirectives, ToLower(name)) > 0;
      draft_.Ignore(*directive, name, Joined(arguments), place);
      return absl::OkStatus();
    }
    return Annotate(RefuseDirective(name), place);
  }

  absl::Status RefuseDirective(std::string_view name) const {
    if (name.find("\u00a0") != name.npos) return Error("use plain spaces, not no-break ones");
    name = name.substr(0, name.find_first_of("=:"));
    if (FindSetting(name) != nullptr || FindForeignDirective(name)) {
      return Error("expected a space after {}", name);
    }
    std::vector<std::string_view> others = ForeignDirectiveNames();
    others.emplace_back("include");
    // It may be the rest of a secret's line, which an editor has wrapped.
    const std::string shown = follows_secret_ ? "" : " " + QuotedUnlessSecret(name);
    return Error("unknown directive{}; the nearest is {}", shown,
                 Quoted(NearestName(name, others)));
  }

  absl::Status Include(Arguments arguments, const std::string& place) {
    if (arguments.size() != 1) return Error("{}: include takes one path", place);
    if (HasControlCharacter(arguments.front())) {
      return Error("{}: the path {} has a control character", place, Quoted(arguments.front()));
    }
    const auto paths = ExpandWildcards(InDir(draft_.settings(), arguments.front()));
    if (!paths.ok()) return Annotate(paths.status(), place);
    for (const std::string& path : *paths) {
      if (IsOpen(path)) return Error("{}: including {} makes a loop", place, path);
      const absl::StatusOr<std::string> text = ReadTextFile(path);
      if (!text.ok()) return Annotate(text.status(), place);
      FOOTFALL_RETURN_IF_ERROR(Apply(*text, path));
    }
    return absl::OkStatus();
  }

  bool IsOpen(const std::filesystem::path& path) const {
    return std::ranges::any_of(open_files_, [&](const std::filesystem::path& open) {
      std::error_code ignored;
      return equivalent(open, path, ignored);
    });
  }

  Draft& draft_;
  std::vector<std::filesystem::path> open_files_;  // The chain of includes.
  bool follows_secret_ = false;
};

}  // namespace

absl::Status ApplyRedisFile(std::string_view text, const std::filesystem::path& path,
                            Draft& draft) {
  return RedisFileReader(draft).Apply(text, path);
}

std::string WithRedisSetting(std::string_view text, const Setting& setting,
                             const Settings& settings) {
  std::string kept;
  std::size_t place = std::string::npos;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    std::istringstream(line) >> name;
    if (EqualsIgnoringCase(name, "include")) place = std::string::npos;
    if (FindSetting(name) == &setting) {
      place = kept.size();
    } else {
      kept += line + '\n';
    }
  }

  std::string value = setting.Print(settings);
  if (value.empty() && setting.name == "replicaof") value = "no one";
  if (value.empty() || setting.field.shape == Shape::kText || setting.field.shape == Shape::kPath) {
    value = QuoteWord(value);
  }
  return kept.insert(std::min(place, kept.size()), fmt::format("{} {}\n", setting.name, value));
}

absl::Status MakePathsRelativeToDir(Settings& settings) {
  for (const Setting& setting : AllSettings()) {
    if (setting.field.shape != Shape::kPath || setting.name == "dir") continue;
    const std::string path = setting.Print(settings);
    if (path.empty()) continue;
    FOOTFALL_RETURN_IF_ERROR(setting.Parse(InDir(settings, path).native(), settings));
  }
  for (calendar::Policy& policy : settings.series) {
    if (!policy.id_key_file.empty()) policy.id_key_file = InDir(settings, policy.id_key_file);
  }
  return absl::OkStatus();
}

}  // namespace footfall::config
