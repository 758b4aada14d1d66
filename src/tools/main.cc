#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

#include "base/io/posix_file_system.h"
#include "base/status.h"
#include "base/version.h"
#include "server/config/command_line.h"
#include "server/server.h"
#include "tools/check_command.h"
#include "tools/cluster_command.h"
#include "tools/demo_command.h"
#include "tools/export_command.h"
#include "tools/import/import.h"
#include "tools/import_command.h"

namespace footfall {
namespace {

absl::Status Main(std::span<const char* const> argv) {
  if (argv.size() > 1 && std::string_view(argv[1]) == "check") {
    io::PosixFileSystem files;
    return cli::RunCheckCommand(argv.subspan(1), files, std::cout);
  }
  if (argv.size() > 1 && std::string_view(argv[1]) == "import") {
    return cli::RunImportCommand(argv.subspan(1), std::cout, std::cerr);
  }
  if (argv.size() > 1 && std::string_view(argv[1]) == "export") {
    return cli::RunExportCommand(argv.subspan(1), std::cout, std::cerr);
  }
  if (argv.size() > 1 && std::string_view(argv[1]) == "demo") {
    return cli::RunDemoCommand(argv[0], argv.subspan(1), std::cout);
  }

  if (argv.size() > 1 && std::string_view(argv[1]) == "cluster") {
    return cli::RunClusterCommand(argv.subspan(1), std::cout);
  }
  const absl::StatusOr<config::Invocation> invocation = config::ParseCommandLine(argv, Version());
  if (!invocation.ok()) return invocation.status();
  if (invocation->settings) {
    return server::Run(*invocation->settings, *invocation);
  }
  std::cout << invocation->text;
  return absl::OkStatus();
}

}  // namespace
}  // namespace footfall

// An exception that gets this far is a fault, and should abort where it was thrown.
// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  const absl::Status status = footfall::Main({argv, argv + argc});
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "footfall: " << footfall::Message(status) << '\n';
  constexpr int kExitRefused = 2;
  return footfall::importer::IsRefusal(status) ? kExitRefused : EXIT_FAILURE;
}
