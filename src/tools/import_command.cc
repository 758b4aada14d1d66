#include "tools/import_command.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"
#include "tools/connection_flags.h"
#include "tools/flags.h"
#include "tools/id_key_flag.h"
#include "tools/import/follow.h"
#include "tools/import/import.h"
#include "tools/reading_flags.h"

namespace footfall::cli {
namespace {

using importer::Options;

constexpr char kImportFooter[] =
    R"(Each line counts once, however often it is imported. Try --dry-run first: a wrong import can
only be undone by --replace. Addresses imported into a series of user ids count people twice.

The exit status is 0 if every day was merged, 2 if any was refused, and otherwise 1.)";

absl::StatusOr<double> ParsePercent(std::string_view text) {
  const auto number = ParseFloat(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (number >= 0 && number <= 100) return static_cast<double>(*number);
  return Error("--max-unreadable {} is not a percentage from 0 to 100", Quoted(text));
}

absl::StatusOr<bool> ParseIsHighPrecision(std::string_view text) {
  if (EqualsIgnoringCase(text, "high")) return true;
  if (EqualsIgnoringCase(text, "standard")) return false;
  return Error("--precision {} is not standard or high", Quoted(text));
}

constexpr ValueFlag<Options> kImportFlags[] = {
    {"--series", "SERIES", "The series to merge into, such as 'uv:{home}'.",
     [](Options& o, Text v) { return Store(o.series, v); }},
    kIdKeyFlag<Options>,
    {"--time-zone", "ZONE", "The series' zone, for --dry-run. Default: UTC.",
     [](Options& o, Text v) { return Store(o.zone, calendar::Zone::Load(v)); }},
    {"--precision", "PRECISION", "The series' precision, for --dry-run. Default: standard.",
     [](Options& o, Text v) { return Store(o.has_high_precision, ParseIsHighPrecision(v)); }},
    {"--max-unreadable", "PERCENT", "Send nothing if more lines are unreadable. Default: 1.",
     [](Options& o, Text v) { return Store(o.max_unreadable_percent, ParsePercent(v)); }},
};

void DeclareFlags(CLI::App& app, Options& options) {
  constexpr std::size_t kHelpColumn = 30;
  app.get_formatter()->column_width(kHelpColumn);
  app.footer(kImportFooter);
  app.set_help_flag("--help", "Print this help.");
  app.add_option("FILE", options.files, "Logs or tables, plain or packed. Default: standard input.")
      ->option_text("...");
  DeclareValueFlags(app, kImportFlags, "Options");
  app.add_flag("--dry-run", options.dry_run, "Print the table of days, and contact no server.");
  app.add_flag("--verify", options.verify, "Add exact counts, keeping each visitor in memory.");
  app.add_flag("--follow", options.follow, "Keep reading as the logs grow and are rotated.");
  app.add_flag("--replace", options.replace, "Swap what the series has for the files' days.");
  app.add_flag("--force", options.force, "Also where the files seem to lack or repeat lines.");
  app.add_flag("!--no-views", options.sends_views, "Send visitors only.")->option_text(" ");
  DeclareReadingFlags(app, options.scan);
  DeclareConnectionFlags(app, options.server);
}

absl::Status CompleteOptions(Options& options) {
  if (options.follow && (options.replace || options.dry_run || options.verify)) {
    return Error("--follow cannot be used with --replace, --dry-run or --verify");
  }
  if (options.follow && (options.files.empty() || std::ranges::count(options.files, "-") > 0)) {
    return Error("--follow needs the name of a log");
  }
  if (options.files.empty() && isatty(STDIN_FILENO) == 1) {
    return Error("name the files to import, or pipe one in; see footfall import --help");
  }
  if (options.files.empty()) options.files = {"-"};
  options.show_progress = isatty(STDERR_FILENO) == 1;
  return absl::OkStatus();
}

}  // namespace

absl::Status RunImportCommand(std::span<const char* const> argv, std::ostream& out,
                              std::ostream& notes) {
  Options options;
  CLI::App app(
      "Counts the visitors, views, pages and sources in access logs, and adds them to a series on "
      "a\n"
      "server. Visitor ids stay on this machine.",
      "footfall import");
  DeclareFlags(app, options);
  if (auto outcome = ParseFlags(app, argv, out, "see footfall import --help")) {
    return *outcome;
  }
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kImportFlags, options));
  FOOTFALL_RETURN_IF_ERROR(ApplyReadingFlags(app, options.scan));
  FOOTFALL_RETURN_IF_ERROR(ApplyConnectionFlags(app, options.server));
  FOOTFALL_RETURN_IF_ERROR(CompleteOptions(options));
  std::signal(SIGPIPE, SIG_IGN);
  return options.follow ? importer::Follow(options, notes) : importer::Import(options, out, notes);
}

}  // namespace footfall::cli
