#include "tools/export_command.h"

#include <csignal>
#include <string>

#include "base/text.h"
#include "tools/connection_flags.h"
#include "tools/export/export.h"
#include "tools/flags.h"

namespace footfall::cli {
namespace {

using ExportOptions = exporter::Options;

constexpr char kExportFooter[] =
    R"(A number that is not known is empty, or null. The status says why, or that it may be too low.
The last column is 1 if the visitors are an exact count, which needs a policy of high precision.

  footfall export --period last-month --by page > pages.csv
  footfall export --series 'uv:{home}' --period 2025 --sketches | gzip > 2025.jsonl.gz
  footfall import 2025.jsonl.gz)";

absl::StatusOr<calendar::Unit> ParseExportStep(std::string_view text) {
  if (EqualsIgnoringCase(text, "day")) return calendar::Unit::kDay;
  if (EqualsIgnoringCase(text, "week")) return calendar::Unit::kWeek;
  if (EqualsIgnoringCase(text, "month")) return calendar::Unit::kMonth;
  return Error("--step {} is not day, week or month", Quoted(text));
}

absl::StatusOr<exporter::Format> ParseExportFormat(std::string_view text) {
  if (EqualsIgnoringCase(text, "csv")) return exporter::Format::kCsv;
  if (EqualsIgnoringCase(text, "jsonl")) return exporter::Format::kJsonLines;
  return Error("--format {} is not csv or jsonl", Quoted(text));
}

constexpr ValueFlag<ExportOptions> kExportFlags[] = {
    {"--period", "PERIOD", "Such as yesterday, 30d, 2026-11, 2026-01..2026-06 or all.",
     [](ExportOptions& o, Text v) { return Store(o.period, v); }},
    {"--series", "GLOB", "The series to export, such as 'uv:*'. Default: all.",
     [](ExportOptions& o, Text v) { return Store(o.glob, v); }},
    {"--step", "STEP", "A row for each day, week or month. Default: day.",
     [](ExportOptions& o, Text v) { return Store(o.step, ParseExportStep(v)); }},
    {"--by", "DIMENSION", "A row for each of its values, such as each page.",
     [](ExportOptions& o, Text v) { return Store(o.dimension, v); }},
    {"--format", "FORMAT", "csv or jsonl. Default: csv.",
     [](ExportOptions& o, Text v) { return Store(o.format, ParseExportFormat(v)); }},
};

absl::Status CheckExportFlags(const CLI::App& app, const ExportOptions& options) {
  if (options.period.empty())
    return Error("give --period, such as 30d, 2026-11 or all; see footfall export --help");
  const bool asks_for_csv = app.count("--format") > 0 && options.format == exporter::Format::kCsv;
  if (options.sketches && (app.count("--step") > 0 || app.count("--by") > 0 || asks_for_csv)) {
    return Error(
        "--sketches writes whole days and roll-ups as JSON lines, so it takes no --step, --by or "
        "--format csv");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunExportCommand(std::span<const char* const> argv, std::ostream& out,
                              std::ostream& notes) {
  constexpr std::size_t kHelpColumn = 30;
  ExportOptions options;
  CLI::App app("Writes the visitors and views of series to standard output.", "footfall export");
  app.get_formatter()->column_width(kHelpColumn);
  app.footer(kExportFooter);
  app.set_help_flag("--help", "Print this help.");
  DeclareValueFlags(app, kExportFlags, "Options");
  app.add_flag("--sketches", options.sketches, "Write the data itself, for footfall import.");
  DeclareConnectionFlags(app, options.server);
  if (auto outcome = ParseFlags(app, argv, out, "see footfall export --help")) return *outcome;
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kExportFlags, options));
  FOOTFALL_RETURN_IF_ERROR(ApplyConnectionFlags(app, options.server));
  FOOTFALL_RETURN_IF_ERROR(CheckExportFlags(app, options));
  std::signal(SIGPIPE, SIG_IGN);
  return exporter::Export(options, out, notes);
}

}  // namespace footfall::cli
