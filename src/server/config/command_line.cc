#include "server/config/command_line.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "server/config/draft.h"
#include "server/config/redis_file.h"
#include "server/config/series_policy.h"
#include "server/config/table.h"
#include "server/config/text_file.h"
#include "server/config/toml_file.h"

namespace footfall::config {
namespace {

using Words = std::span<const char* const>;

// A flag and its value may share a word: "--port=7000", or "--port 7000" from a YAML list.
constexpr std::string_view kValueSeparators = "= ";

constexpr std::string_view kOwnFlags[] = {"config", "help", "version"};

bool IsLongFlag(std::string_view word) { return word.starts_with("--"); }

std::string FlagOf(const Setting& setting) { return fmt::format("--{}", setting.name); }

// Takes the words of a flag's value from its own word and the front of `rest`.
std::vector<std::string> TakeWords(std::string_view flag, bool is_list, Words& rest) {
  std::vector<std::string> words;
  if (const std::size_t end = flag.find_first_of(kValueSeparators); end != flag.npos) {
    words.emplace_back(flag.substr(end + 1));
  }
  for (; !rest.empty() && !IsLongFlag(rest.front()) && (is_list || words.empty());
       rest = rest.subspan(1)) {
    words.emplace_back(rest.front());
  }
  return words;
}

std::string TakeValue(std::string_view flag, bool is_list, Words& rest) {
  return fmt::format("{}", fmt::join(TakeWords(flag, is_list, rest), " "));
}

absl::StatusOr<std::string> TakeValueOf(const Setting& setting, std::string_view flag,
                                        Words& rest) {
  const Field& field = setting.field;
  const std::vector<std::string> words = TakeWords(flag, field.is_list(), rest);
  if (words.empty() && field.shape == Shape::kGrowingList) return "";
  if (words.empty()) return Error("{} needs a value: expected {}", flag, field.expected);
  if (field.is_secret && !rest.empty() && !IsLongFlag(rest.front())) {
    return Error("--{} takes one value: put it in quotes if it has spaces", setting.name);
  }
  // One word is the whole text, as in --user 'ann on >secret'.
  return words.size() == 1 ? words.front() : field.Join(words);
}

struct ForeignFlag {
  ForeignDirective directive;
  std::string name;
  std::string value;
};

struct SortedFlags {
  std::vector<std::string> paired;   // For CLI11.
  std::vector<ForeignFlag> foreign;  // Those that only redis-server has.
};

// Rewrites redis-server's notation so that each flag has exactly one word as its value. Left to
// itself, CLI11 2.1 takes the "-::1" of a list for a flag, and the flag after "--save=" or a bare
// "--dir" for a value.
absl::StatusOr<SortedFlags> PairFlagsWithValues(Words words) {
  SortedFlags flags;
  std::vector<std::string>& paired = flags.paired;
  if (!words.empty() && *words.front() != '-') {
    paired = {"--config", words.front()};
    words = words.subspan(1);
  }
  while (!words.empty()) {
    const std::string_view word = words.front();
    words = words.subspan(1);
    if (word == "-h" || word == "--help" || word == "-v" || word == "--version") {
      paired.emplace_back(word);
      continue;
    }
    if (!IsLongFlag(word)) {
      return Error(
          "unexpected argument {}: expected --NAME VALUE. Only the first argument may be a file "
          "or a subcommand",
          QuotedUnlessSecret(word));
    }
    const std::string_view flag = word.substr(0, word.find_first_of(kValueSeparators));
    const std::string name = ToLower(flag.substr(2));
    if (const Setting* setting = FindSetting(name)) {
      const absl::StatusOr<std::string> value = TakeValueOf(*setting, word, words);
      if (!value.ok()) return value.status();
      paired.insert(paired.end(), {FlagOf(*setting), *value});
    } else if (name == "config") {
      paired.insert(paired.end(), {"--config", TakeValue(word, false, words)});
    } else if (const std::optional<ForeignDirective> directive = FindForeignDirective(name)) {
      flags.foreign.push_back({*directive, name, TakeValue(word, true, words)});
    } else {
      return Error("unknown flag {}; the nearest is --{}", QuotedUnlessSecret(flag),
                   NearestName(name, kOwnFlags));
    }
  }
  return flags;
}

void DeclareFlags(CLI::App& app, std::string_view version) {
  app.get_formatter()->column_width(38);
  app.set_help_flag("-h,--help", "Print this help.");
  app.set_version_flag("-v,--version", fmt::format("footfall {}", version), "Print the version.");
  app.footer(
      "To verify or repair stored data: footfall check PATH [--repair]\n"
      "To fill a server with generated traffic: footfall demo --help\n"
      "To count visitors from access logs: footfall import --help\n"
      "To export counts or sketches: footfall export --help\n"
      "To show a cluster, make one or move its slots: footfall cluster --help\n"
      "Give a configuration file named like one of those with ./ before its name.");
  app.option_defaults()->take_all();
  app.add_option("--config")
      ->description("A TOML file or a redis.conf, which may instead be the first argument.")
      ->option_text("FILE");
  for (const Setting& setting : AllSettings()) {
    app.add_option(FlagOf(setting))
        ->description(std::string(setting.summary))
        ->option_text(Quoted(setting.Print(Settings())))
        ->group("Settings, with their defaults");
  }
}

absl::Status ApplyFlags(const CLI::App& app, const std::vector<ForeignFlag>& foreign,
                        Draft& draft) {
  constexpr std::string_view kPlace = "command line";
  draft.StartSource();
  for (const Setting& setting : AllSettings()) {
    for (const std::string& value : app.get_option(FlagOf(setting))->results()) {
      FOOTFALL_RETURN_IF_ERROR(draft.Set(setting, value, kPlace));
    }
  }
  for (const ForeignFlag& flag : foreign)
    draft.Ignore(flag.directive, flag.name, flag.value, kPlace);
  return absl::OkStatus();
}

// Returns whether the file is a redis.conf.
absl::StatusOr<bool> ApplyFile(const std::filesystem::path& path, Draft& draft) {
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) return text.status();
  if (!IsToml(*text, path)) {
    FOOTFALL_RETURN_IF_ERROR(ApplyRedisFile(*text, path, draft));
    return true;
  }
  absl::StatusOr<Settings> settings = ParseTomlFile(*text, path);
  if (!settings.ok()) return settings.status();
  draft.settings() = *std::move(settings);
  return false;
}

absl::StatusOr<Invocation> ToInvocation(const CLI::App& app,
                                        const std::vector<ForeignFlag>& foreign) {
  Invocation invocation;
  Draft draft;
  absl::StatusOr<bool> is_redis_file = false;
  if (const auto& files = app.get_option("--config")->results(); !files.empty()) {
    if (files.back().empty()) return Error("--config needs a value");
    invocation.config_file = files.back();
    is_redis_file = ApplyFile(invocation.config_file, draft);
    if (!is_redis_file.ok()) return is_redis_file.status();
  }
  const bool file_binds = draft.WasGiven("bind");
  FOOTFALL_RETURN_IF_ERROR(ApplyFlags(app, foreign, draft));
  FOOTFALL_RETURN_IF_ERROR(draft.Verdict());
  invocation.role_is_flag = draft.WasGiven("replicaof");

  if (!draft.ignored().empty()) {
    invocation.warnings.push_back(fmt::format("Ignoring directives that mean nothing here: {}",
                                              fmt::join(draft.ignored(), ", ")));
  }
  if (*is_redis_file) {
    FOOTFALL_RETURN_IF_ERROR(MakePathsRelativeToDir(draft.settings()));
    if (!file_binds && !draft.WasGiven("bind")) {
      invocation.warnings.emplace_back(
          "Without bind, Footfall listens on loopback only, unlike Redis");
    }
  }
  FOOTFALL_RETURN_IF_ERROR(ReadIdKeys(draft.settings().series));
  invocation.settings = std::move(draft.settings());
  return invocation;
}

}  // namespace

absl::StatusOr<Invocation> ParseCommandLine(std::span<const char* const> argv,
                                            std::string_view version) {
  auto flags = PairFlagsWithValues(argv.empty() ? argv : argv.subspan(1));
  if (!flags.ok()) return flags.status();
  std::ranges::reverse(flags->paired);  // CLI11 takes them from the back.

  CLI::App app("Footfall counts unique visitors for Redis clients.", "footfall");
  DeclareFlags(app, version);
  try {
    app.parse(flags->paired);
  } catch (const CLI::CallForHelp&) {
    return Invocation{.text = app.help()};
  } catch (const CLI::CallForVersion& call) {
    return Invocation{.text = fmt::format("{}\n", call.what())};
  } catch (const CLI::ParseError& error) {
    return Error("{}", error.what());
  }
  return ToInvocation(app, flags->foreign);
}

}  // namespace footfall::config
