#include "tools/demo_command.h"

#include <csignal>
#include <cstdint>

#include "base/numbers.h"
#include "base/text.h"
#include "tools/connection_flags.h"
#include "tools/demo/demo.h"
#include "tools/flags.h"
#include "tools/id_key_flag.h"

namespace footfall::cli {
namespace {

constexpr char kDemoFooter[] =
    R"(It writes only series whose names start with uv:{demo}, and one policy for them. It is safe to
run again: it goes on from where it stopped.)";

absl::StatusOr<int> ParseDemoDays(std::string_view text) {
  constexpr int kMostDays = 366;
  const std::int64_t days = ParseInteger(text).value_or(0);
  if (days >= 1 && days <= kMostDays) return static_cast<int>(days);
  return Error("--days {} is not a number from 1 to {}", Quoted(text), kMostDays);
}

constexpr ValueFlag<demo::Options> kDemoFlags[] = {
    {"--days", "DAYS", "How many days the first run fills. Default: 120.",
     [](demo::Options& o, Text v) { return Store(o.days, ParseDemoDays(v)); }},
    kIdKeyFlag<demo::Options>,
};

}  // namespace

absl::Status RunDemoCommand(std::string_view program, std::span<const char* const> argv,
                            std::ostream& out) {
  constexpr std::size_t kHelpColumn = 30;
  demo::Options options = {.program = std::string(program)};
  CLI::App app("Fills a running server with generated traffic, and keeps it moving until Ctrl-C.",
               "footfall demo");
  app.get_formatter()->column_width(kHelpColumn);
  app.footer(kDemoFooter);
  app.set_help_flag("--help", "Print this help.");
  DeclareValueFlags(app, kDemoFlags, "Options");
  app.add_flag("--fill-only", options.fill_only, "Stop once the traffic has reached the present.");
  app.add_flag("--remove", options.remove, "Remove the demo's series and policy instead.");
  DeclareConnectionFlags(app, options.server);
  if (auto outcome = ParseFlags(app, argv, out, "see footfall demo --help")) return *outcome;
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kDemoFlags, options));
  FOOTFALL_RETURN_IF_ERROR(ApplyConnectionFlags(app, options.server));
  std::signal(SIGPIPE, SIG_IGN);
  return demo::Run(options, SystemClock(), out);
}

}  // namespace footfall::cli
