#include "cli/check_command.h"

#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/check.h"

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
  try {
    app.parse(static_cast<int>(argv.size()), argv.data());
  } catch (const CLI::CallForHelp&) {
    out << app.help();
    return absl::OkStatus();
  } catch (const CLI::ParseError& error) {
    return Error("{}; expected footfall check PATH [--repair]", error.what());
  }
  return Check(files, path, repair, out);
}

}  // namespace footfall::cli
