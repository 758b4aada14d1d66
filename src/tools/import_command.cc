#include "tools/import_command.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "base/numbers.h"
#include "tools/flags.h"
#include "tools/import/import.h"
#include "tools/import/timestamp.h"
#include "tools/import/words.h"

namespace footfall::cli {
namespace {

using importer::Options;
using Text = const std::string&;

constexpr char kImportFooter[] =
    R"(Importing a file twice changes nothing, but a merge cannot be undone: try --dry-run first.
Addresses imported into a series of user ids count people twice.

To rebuild a day, import into a new series under the same policy, then RENAME its key:
  footfall import --series 'uv:{home}:new' access.log
  redis-cli RENAME 'uv:{home}:new:20261107' 'uv:{home}:20261107'

The exit status is 0 if every day was merged, 2 if the server refused any, and otherwise 1.)";

absl::Status Store(std::string& target, Text value) {
  target = value;
  return absl::OkStatus();
}

template <typename Target, typename Value>
absl::Status Store(Target& target, const absl::StatusOr<Value>& value) {
  if (value.ok()) target = *value;
  return value.status();
}

absl::StatusOr<std::vector<std::string>> SplitFields(std::string_view list) {
  std::vector<std::string> fields;
  for (std::string_view rest = list; !rest.empty();) {
    fields.emplace_back(importer::Trim(importer::TakeUntil(rest, ',')));
    if (fields.back().empty()) return Error("{} has an empty name of a field", Quoted(list));
  }
  return fields;
}

absl::StatusOr<double> ParsePercent(std::string_view text) {
  const auto number = ParseFloat(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (number >= 0 && number <= 100) return static_cast<double>(*number);
  return Error("--max-unreadable {} is not a percentage from 0 to 100", Quoted(text));
}

struct ValueFlag {
  const char* names;
  const char* value;
  const char* help;
  absl::Status (*apply)(Options&, Text);
};

constexpr ValueFlag kReadingFlags[] = {
    {"--series", "SERIES", "The series to merge into, such as 'uv:{home}'.",
     [](Options& o, Text v) { return Store(o.series, v); }},
    {"--format", "FORMAT", "common, combined, w3c, jsonl, csv or tsv. Default: detected.",
     [](Options& o, Text v) { return Store(o.scan.format, importer::ParseFormat(v)); }},
    {"--visitor", "FIELD[,FIELD]", "What tells visitors apart. Default: the client address.",
     [](Options& o, Text v) { return Store(o.scan.fields.visitor, SplitFields(v)); }},
    {"--time", "FIELD[,FIELD]", "The time, or a date and a time. Default: detected.",
     [](Options& o, Text v) { return Store(o.scan.fields.time, SplitFields(v)); }},
    {"--date-format", "FORMAT", "How dates are spelled, such as '%d/%m/%Y'.",
     [](Options& o, Text v) { return importer::CheckDateFormat(o.scan.date_format = v); }},
    {"--input-time-zone", "ZONE", "Of times with no offset. Default: the file's, or the series'.",
     [](Options& o, Text v) { return Store(o.scan.input_zone, calendar::Zone::Load(v)); }},
    {"--time-zone", "ZONE", "The series' zone, for --dry-run. Default: UTC.",
     [](Options& o, Text v) { return Store(o.zone, calendar::Zone::Load(v)); }},
    {"--max-unreadable", "PERCENT", "Send nothing if more lines are unreadable. Default: 1.",
     [](Options& o, Text v) { return Store(o.max_unreadable_percent, ParsePercent(v)); }},
};

// They are applied in this order, so the others override parts of -u.
constexpr ValueFlag kConnectionFlags[] = {
    {"-u", "URI", "redis://USER:PASSWORD@HOST:PORT/DATABASE; rediss:// for TLS.",
     [](Options& o, Text v) { return o.server.SetUri(v); }},
    {"-h", "HOST", "Default: 127.0.0.1.",
     [](Options& o, Text v) { return Store(o.server.host, v); }},
    {"-p", "PORT", "Default: 6379.", [](Options& o, Text v) { return o.server.SetPort(v); }},
    {"-n", "DATABASE", "Default: 0.", [](Options& o, Text v) { return o.server.SetDatabase(v); }},
    {"--user", "USER", "The user to log in as.",
     [](Options& o, Text v) { return Store(o.server.user, v); }},
    {"-a,--pass", "PASSWORD", "Default: REDISCLI_AUTH, which other users cannot see.",
     [](Options& o, Text v) { return Store(o.server.password, v); }},
    {"--cacert", "FILE", "The authorities to trust. Default: the system's.",
     [](Options& o, Text v) { return Store(o.server.ca_file, v); }},
    {"--cert", "FILE", "The client's certificate.",
     [](Options& o, Text v) { return Store(o.server.certificate_file, v); }},
    {"--key", "FILE", "The key of that certificate.",
     [](Options& o, Text v) { return Store(o.server.key_file, v); }},
    {"--sni", "NAME", "The name in the server's certificate. Default: the host.",
     [](Options& o, Text v) { return Store(o.server.server_name, v); }},
};

constexpr char kConnectionGroup[] = "Connection, as in redis-cli";

void DeclareFlags(CLI::App& app, Options& options) {
  constexpr std::size_t kHelpColumn = 30;
  app.get_formatter()->column_width(kHelpColumn);
  app.footer(kImportFooter);
  app.set_help_flag("--help", "Print this help.");
  app.add_option("FILE", options.files, "Logs or tables, plain or gzip. Default: standard input.")
      ->option_text("...");
  for (const ValueFlag& flag : kReadingFlags) {
    app.add_option(flag.names)->description(flag.help)->option_text(flag.value);
  }
  app.add_flag("--dry-run", options.dry_run, "Print the table of days, and contact no server.");
  app.add_flag("--verify", options.verify, "Add exact counts, keeping each visitor in memory.");
  for (const ValueFlag& flag : kConnectionFlags) {
    app.add_option(flag.names)
        ->description(flag.help)
        ->option_text(flag.value)
        ->group(kConnectionGroup);
  }
  app.add_flag("--tls", options.server.tls, "Connect with TLS.")->group(kConnectionGroup);
}

absl::Status ApplyFlags(const CLI::App& app, std::span<const ValueFlag> flags, Options& options) {
  for (const ValueFlag& flag : flags) {
    std::string_view names = flag.names;
    const std::string name(importer::TakeUntil(names, ','));
    for (const std::string& value : app.get_option(name)->results()) {
      // Most likely a shell variable that was never set, and no reason to use the default.
      if (value.empty()) return Error("the value of {} is empty", name);
      FOOTFALL_RETURN_IF_ERROR(flag.apply(options, value));
    }
  }
  return absl::OkStatus();
}

absl::Status CompleteOptions(Options& options) {
  if (options.series.empty() && !options.dry_run) {
    return Error("give --series, or --dry-run to only count; see footfall import --help");
  }
  if (options.files.empty() && isatty(STDIN_FILENO) == 1) {
    return Error("name the files to import, or pipe one in; see footfall import --help");
  }
  if (options.files.empty()) options.files = {"-"};
  options.show_progress = isatty(STDERR_FILENO) == 1;

  importer::Endpoint& server = options.server;
  const std::string tls_settings =
      server.ca_file + server.certificate_file + server.key_file + server.server_name;
  if (!server.tls && !tls_settings.empty()) {
    return Error("--cacert, --cert, --key and --sni need --tls");
  }
  if (!server.key_file.empty() && server.certificate_file.empty())
    return Error("--key needs --cert");
  const char* password = std::getenv("REDISCLI_AUTH");  // NOLINT(concurrency-mt-unsafe): no threads
  if (server.password.empty() && password != nullptr) server.password = password;
  return absl::OkStatus();
}

}  // namespace

absl::Status RunImportCommand(std::span<const char* const> argv, std::ostream& out,
                              std::ostream& notes) {
  Options options;
  CLI::App app(
      "Counts each day's visitors in access logs, and merges them into a series on a server.\n"
      "Only sketches are sent: visitor ids stay on this machine.",
      "footfall import");
  DeclareFlags(app, options);
  if (auto outcome = ParseFlags(app, argv, out, "see footfall import --help")) {
    return *outcome;
  }
  FOOTFALL_RETURN_IF_ERROR(ApplyFlags(app, kReadingFlags, options));
  FOOTFALL_RETURN_IF_ERROR(ApplyFlags(app, kConnectionFlags, options));
  FOOTFALL_RETURN_IF_ERROR(CompleteOptions(options));
  std::signal(SIGPIPE, SIG_IGN);
  return importer::Import(options, out, notes);
}

}  // namespace footfall::cli
