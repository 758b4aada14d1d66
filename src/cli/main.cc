#include <cstdio>
#include <cstdlib>
#include <span>

#include <fmt/core.h>

#include "base/status.h"
#include "base/version.h"
#include "config/command_line.h"
#include "server/server.h"

namespace footfall {
namespace {

absl::Status Main(std::span<const char* const> argv) {
  const absl::StatusOr<config::Invocation> invocation = config::ParseCommandLine(argv, Version());
  if (!invocation.ok()) return invocation.status();
  if (invocation->settings) {
    return server::Run(*invocation->settings, invocation->config_file, invocation->warnings);
  }
  std::fputs(invocation->text.c_str(), stdout);
  return absl::OkStatus();
}

}  // namespace
}  // namespace footfall

int main(int argc, char** argv) {
  const absl::Status status = footfall::Main({argv, argv + argc});
  if (status.ok()) return EXIT_SUCCESS;
  std::fputs(fmt::format("footfall: {}\n", footfall::Message(status)).c_str(), stderr);
  return EXIT_FAILURE;
}
