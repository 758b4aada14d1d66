// redis.conf and TOML. An input is a file, which is taken for one or the other by its first
// setting. After a NUL comes a second file, more.conf, for the first to include.
#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/check.h"
#include "base/text.h"
#include "base/words.h"
#include "fuzz/target.h"
#include "server/config/redis_file.h"
#include "server/config/text_file.h"
#include "server/config/toml_file.h"
#include "support/temp_directory.h"

namespace footfall::config {
namespace {

// Whether `include` can name only files in the scratch folder, which is where `dir` starts out.
// A pattern can match ".." only if it starts with a dot, which may be escaped.
bool StaysInFolder(const std::string& text) {
  bool includes = false;
  bool moves = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::optional<std::vector<std::string>> words = SplitWords(line);
    if (!words || words->size() < 2) continue;
    moves = moves || EqualsIgnoringCase(words->front(), "dir");
    if (!EqualsIgnoringCase(words->front(), "include")) continue;
    includes = true;
    const std::string& name = words->at(1);
    if (name.find('/') != name.npos || name.find_first_of(".\\") == 0) return false;
  }
  return !(includes && moves);
}

absl::StatusOr<Settings> ParseRedisFile(std::string_view text, const std::filesystem::path& path) {
  Draft draft;
  draft.settings().dir = path.parent_path();
  FOOTFALL_RETURN_IF_ERROR(ApplyRedisFile(text, path, draft));
  FOOTFALL_RETURN_IF_ERROR(draft.Verdict());
  return draft.settings();
}

std::string TomlString(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_plain = (c & 0x80) != 0 || (c >= ' ' && c <= '~' && c != '"' && c != '\\');
    quoted += is_plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return quoted + '"';
}

// The settings that differ from the defaults, and `dir`, as each kind of file would give them.
struct Spellings {
  explicit Spellings(const Settings& settings) {
    static const Settings defaults;
    for (const Setting& setting : AllSettings()) {
      if (setting.field.shape == Shape::kLines) continue;
      const std::string text = setting.Print(settings);
      if (text == setting.Print(defaults) && setting.name != "dir") continue;
      redis += fmt::format("{} {}\n", setting.name, QuoteWord(text));
      toml += fmt::format("{} = {}\n", setting.name, TomlString(text));
    }
  }

  std::string redis;
  std::string toml;
};

void CheckWritesAgain(Settings settings, const std::filesystem::path& path) {
  Spellings spellings(settings);
  spellings.toml += "user = [";
  for (const std::string& line : settings.user) spellings.toml += TomlString(line) + ",";
  for (const std::string name : {"series", "cluster-group"}) {
    spellings.toml += "]\n" + name + " = [";
    std::istringstream lines(FindSetting(name)->Print(settings));
    for (std::string line; std::getline(lines, line);) {
      spellings.toml += TomlString(line) + ",";
      spellings.redis += fmt::format("{} {}\n", name, line);
    }
  }
  spellings.toml += "]\n";
  if (CheckUtf8(spellings.toml, path).ok()) {
    const absl::StatusOr<Settings> from_toml = ParseTomlFile(spellings.toml, path);
    FOOTFALL_CHECK(from_toml.ok() && *from_toml == settings);
  }

  settings.user.clear();  // A redis.conf would give the same words in other quotes.
  const absl::StatusOr<Settings> from_redis = ParseRedisFile(spellings.redis, path);
  FOOTFALL_CHECK(from_redis.ok() && *from_redis == settings);
}

void CheckNamesFileInOneLine(const absl::Status& status, const std::filesystem::path& folder) {
  const std::string_view message = Message(status);
  FOOTFALL_CHECK(message.starts_with(folder.native()));
  FOOTFALL_CHECK(std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }));
}

absl::StatusOr<std::string> SaveAndRead(const std::filesystem::path& path, std::string_view bytes) {
  std::filesystem::remove(path);  // Some file systems flush a file that is overwritten.
  WriteFile(path, bytes);
  absl::StatusOr<std::string> text = ReadTextFile(path);
  if (text.ok()) FOOTFALL_CHECK(text->find('\r') == std::string::npos);
  return text;
}

void CheckConfig(std::string_view input) {
  static const TempDirectory folder;
  const std::filesystem::path path = folder.path() / "main";
  const std::filesystem::path more_path = folder.path() / "more.conf";
  const std::size_t end = input.find('\0');

  const absl::StatusOr<std::string> text = SaveAndRead(path, input.substr(0, end));
  if (!text.ok()) return CheckNamesFileInOneLine(text.status(), folder.path());
  std::filesystem::remove(more_path);
  std::string more;
  if (end != input.npos) more = SaveAndRead(more_path, input.substr(end + 1)).value_or("");
  if (!StaysInFolder(*text + '\n' + more)) return;

  const absl::StatusOr<Settings> settings =
      IsToml(*text, path) ? ParseTomlFile(*text, path) : ParseRedisFile(*text, path);
  if (!settings.ok()) return CheckNamesFileInOneLine(settings.status(), folder.path());
  CheckWritesAgain(*settings, path);
}

std::vector<std::string> ConfigSeeds() {
  using std::string_literals::operator""s;
  std::vector<std::string> seeds = {
      "# Visits\r\nsave 900 1\r\nSAVE 60 5\r\nbind * -::1\r\nrequirepass \"a\\x20b\"\r\n",
      "include more.conf\nuser ann on '>pass word' ~*\ninclude *.conf\n\0port 7000\nhz 10\n"s,
      "client-output-buffer-limit pubsub 1mb 2k 3\nreplicaof no one\ntls-protocols TLSv1.3\n",
      "\xef\xbb\xbfport = 7_000 # é\nunixsocketperm = 0o770\nprotected-mode = false\n",
      "save = [900, 1, '60 5']\nuser = [\"ann on\", '''bob''']\ndir = \"\"\"\\u00e9\"\"\"\n",
      "[[series]]\nmatch = 'uv*'\ntime-zone = 'Asia/Shanghai'\nkeep-days = 35\nall-time = true\n",
      "series uv* keep-days 7 keep-weeks 2 count-views yes\nseries * day-format %Y-%m-%d\n",
      "[[cluster.group]]\nname = 'a'\nslots = '0-9,12'\nnodes = ['[::1]:2']\n",
      "timeout = 1.5e3\n[server]\nat = 2024-02-29T12:00:00Z\n[[a.b]]\nc = {d = [], e = 0x1F}\n",
  };
  for (const Setting& setting : AllSettings()) {
    seeds.push_back(fmt::format("{} {}\n", setting.name, QuoteWord(setting.Print(Settings()))));
  }
  return seeds;
}

std::vector<std::string> ConfigDictionary() {
  std::vector<std::string> words = {
      "include ", "more.conf", " yes\n", " no\n", " = ",    "true",   "\"\"",
      "'''",      "\\x00",     "\\n",    "\\u",   "\u00a0", "\u201c", "9223372036854775807"};
  for (const Setting& setting : AllSettings()) words.push_back(fmt::format("\n{} ", setting.name));
  for (const std::string_view name : ForeignDirectiveNames()) words.emplace_back(name);
  return words;
}

}  // namespace
}  // namespace footfall::config

footfall::fuzz::Target footfall::fuzz::ConfigTarget() {
  return {
      .check = config::CheckConfig,
      .seeds = config::ConfigSeeds(),
      .dictionary = config::ConfigDictionary(),
      .max_input_bytes = 512,
  };
}
