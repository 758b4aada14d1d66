#include "tools/check_command.h"

#include <string>

#include "tools/check/check.h"
#include "tools/flags.h"

namespace footfall::cli {

absl::Status RunCheckCommand(std::span<const char* const> argv, io::FileSystem& files,
                             std::ostream& out) {
  std::string path;
  bool repair = false;
  CLI::App app("Verifies a snapshot or an append-only log, and exits with 0 if it is sound.",
               "footfall check");
  app.set_help_flag("-h,--help", "Print this help.");
  app.add_option("PATH", path, "A data directory, snapshot, log directory, manifest or log file.")
      ->required()
      ->option_text(" ");
  app.add_flag("--repair", repair,
               "Cut a log back to its last good record, keeping copies of what changes.");
  if (auto outcome = ParseFlags(app, argv, out, "expected footfall check PATH [--repair]")) {
    return *outcome;
  }
  return Check(files, path, repair, out);
}

}  // namespace footfall::cli
