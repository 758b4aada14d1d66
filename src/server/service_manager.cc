#include "server/service_manager.h"

#include <systemd/sd-daemon.h>

#include <system_error>

#include <spdlog/spdlog.h>

namespace footfall::server {
namespace {

void Notify(const char* state) {
  if (const int result = sd_notify(/*unset_environment=*/0, state); result < 0) {
    spdlog::warn("Cannot notify systemd: {}", std::generic_category().message(-result));
  }
}

}  // namespace

void NotifyLoading() { Notify("STATUS=Loading the data"); }
void NotifyReady() { Notify("READY=1\nSTATUS=Serving clients"); }
void NotifyStopping() { Notify("STOPPING=1\nSTATUS=Stopping"); }

}  // namespace footfall::server
