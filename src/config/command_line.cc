#include "config/command_line.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.h"
#include "config/table.h"
#include "config/toml_file.h"

namespace footfall::config {
namespace {

using Words = std::span<const char* const>;

// A flag and its value may share a word: "--port=7000", or "--port 7000" from a YAML list.
constexpr std::string_view kValueSeparators = "= ";

constexpr std::string_view kOwnFlags[] = {"config", "help", "version"};

bool IsLongFlag(std::string_view word) { return word.starts_with("--"); }

std::string FlagOf(const Setting& setting) { return fmt::format("--{}", setting.name); }

// Takes a flag's value from its own word and the front of `rest`. `setting` is null for --config.
absl::StatusOr<std::string> TakeValue(std::string_view flag, const Setting* setting, Words& rest) {
  const bool is_list = setting != nullptr && setting->field.is_list();
  std::optional<std::string> value;
  if (const std::size_t end = flag.find_first_of(kValueSeparators); end != flag.npos) {
    value = flag.substr(end + 1);
  }
  for (; !rest.empty() && !IsLongFlag(rest.front()) && (is_list || !value);
       rest = rest.subspan(1)) {
    value = value ? *value + " " + rest.front() : rest.front();
  }
  if (value) return *std::move(value);
  if (setting == nullptr) return Error("{} needs a value", flag);
  if (setting->field.shape == Shape::kGrowingList) return "";
  return Error("{} needs a value: expected {}", flag, setting->field.expected);
}

// Rewrites redis-server's notation so that each flag has exactly one word as its value. Left to
// itself, CLI11 2.1 takes the "-::1" of a list for a flag, and the flag after "--save=" or a bare
// "--dir" for a value.
absl::StatusOr<std::vector<std::string>> PairFlagsWithValues(Words words) {
  std::vector<std::string> paired;
  const Setting* setting = nullptr;  // Of the latest flag.
  while (!words.empty()) {
    const std::string_view word = words.front();
    words = words.subspan(1);
    if (word == "-h" || word == "--help" || word == "-v" || word == "--version") {
      paired.emplace_back(word);
      continue;
    }
    if (!IsLongFlag(word) && setting != nullptr && setting->field.is_secret) {
      return Error("--{} takes one value: put it in quotes if it has spaces", setting->name);
    }
    if (!IsLongFlag(word)) {
      return Error("unexpected argument {}: expected --NAME VALUE or --config FILE",
                   QuotedUnlessSecret(word));
    }
    const std::string flag = ToLower(word.substr(0, word.find_first_of(kValueSeparators)));
    const std::string name = flag.substr(2);
    setting = FindSetting(name);
    if (setting == nullptr && name != "config") {
      return Error("unknown flag {}; the nearest is --{}",
                   QuotedUnlessSecret(word.substr(0, flag.size())), NearestName(name, kOwnFlags));
    }
    absl::StatusOr<std::string> value = TakeValue(word, setting, words);
    if (!value.ok()) return value.status();
    paired.push_back(setting == nullptr ? flag : FlagOf(*setting));
    paired.push_back(*std::move(value));
  }
  return paired;
}

void DeclareFlags(CLI::App& app, std::string_view version) {
  app.get_formatter()->column_width(38);
  app.set_help_flag("-h,--help", "Print this help.");
  app.set_version_flag("-v,--version", fmt::format("footfall {}", version), "Print the version.");
  app.option_defaults()->take_all();
  app.add_option("--config")
      ->description("Read settings from a TOML file. Flags win over it.")
      ->option_text("FILE");
  for (const Setting& setting : AllSettings()) {
    app.add_option(FlagOf(setting))
        ->description(std::string(setting.summary))
        ->option_text(Quoted(setting.Print(Settings())))
        ->group("Settings, with their defaults");
  }
}

// `values` has one element for each time that the flag was given.
absl::Status ApplyFlag(const Setting& setting, const std::vector<std::string>& values,
                       Settings& settings) {
  std::string so_far;
  for (const std::string& value : values) {
    // On its own first, so that two wrong values cannot add up to a right one.
    FOOTFALL_RETURN_IF_ERROR(setting.Parse(value, settings));
    if (setting.field.shape == Shape::kGrowingList) {
      so_far = value.empty() ? "" : fmt::format("{} {}", so_far, value);
      FOOTFALL_RETURN_IF_ERROR(setting.Parse(so_far, settings));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Invocation> ToInvocation(const CLI::App& app) {
  Invocation invocation;
  absl::StatusOr<Settings> settings = Settings();
  if (const auto& files = app.get_option("--config")->results(); !files.empty()) {
    if (files.back().empty()) return Error("--config needs a value");
    invocation.config_file = files.back();
    settings = ReadTomlFile(invocation.config_file);
    if (!settings.ok()) return settings.status();
  }
  for (const Setting& setting : AllSettings()) {
    const auto& values = app.get_option(FlagOf(setting))->results();
    FOOTFALL_RETURN_IF_ERROR(Annotate(ApplyFlag(setting, values, *settings), "command line"));
  }
  invocation.settings = *std::move(settings);
  return invocation;
}

}  // namespace

absl::StatusOr<Invocation> ParseCommandLine(std::span<const char* const> argv,
                                            std::string_view version) {
  auto words = PairFlagsWithValues(argv.empty() ? argv : argv.subspan(1));
  if (!words.ok()) return words.status();
  std::reverse(words->begin(), words->end());  // CLI11 takes them from the back.

  CLI::App app("Footfall counts unique visitors for Redis clients.", "footfall");
  DeclareFlags(app, version);
  try {
    app.parse(*words);
  } catch (const CLI::CallForHelp&) {
    return Invocation{.text = app.help()};
  } catch (const CLI::CallForVersion& call) {
    return Invocation{.text = fmt::format("{}\n", call.what())};
  } catch (const CLI::ParseError& error) {
    return Error("{}", error.what());
  }
  return ToInvocation(app);
}

}  // namespace footfall::config
