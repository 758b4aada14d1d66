#pragma once

#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/status.h"

namespace footfall::cli {

// Empty if the subcommand should run. Otherwise its outcome: the help has gone to `out`, or the
// flags are wrong, and the error ends in `advice`.
inline std::optional<absl::Status> ParseFlags(CLI::App& app, std::span<const char* const> argv,
                                              std::ostream& out, std::string_view advice) {
  try {
    app.parse(static_cast<int>(argv.size()), argv.data());
  } catch (const CLI::CallForHelp&) {
    out << app.help();
    return absl::OkStatus();
  } catch (const CLI::ParseError& error) {
    return Error("{}; {}", error.what(), advice);
  }
  return std::nullopt;
}

using Text = const std::string&;

template <typename Options>
struct ValueFlag {
  const char* names;
  const char* value;
  const char* help;
  absl::Status (*apply)(Options&, Text);
  bool repeats = false;
};

inline absl::Status Store(std::string& target, Text value) {
  target = value;
  return absl::OkStatus();
}

template <typename Target, typename Value>
absl::Status Store(Target& target, const absl::StatusOr<Value>& value) {
  if (value.ok()) target = *value;
  return value.status();
}

template <typename Flags>
void DeclareValueFlags(CLI::App& app, const Flags& flags, const char* group) {
  for (const auto& flag : flags) {
    CLI::Option* option =
        app.add_option(flag.names)->description(flag.help)->option_text(flag.value)->group(group);
    if (flag.repeats) option->take_all();
  }
}

// In the order of `flags`.
template <typename Flags, typename Options>
absl::Status ApplyValueFlags(const CLI::App& app, const Flags& flags, Options& options) {
  for (const auto& flag : flags) {
    const std::string_view names = flag.names;
    const std::string name(names.substr(0, names.find(',')));
    for (const std::string& value : app.get_option(name)->results()) {
      // Most likely a shell variable that was never set, and no reason to use the default.
      if (value.empty()) return Error("the value of {} is empty", name);
      FOOTFALL_RETURN_IF_ERROR(flag.apply(options, value));
    }
  }
  return absl::OkStatus();
}

}  // namespace footfall::cli
