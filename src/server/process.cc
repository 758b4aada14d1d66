#include "server/process.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>

#include "server/config/cgroup.h"
#include "server/http/gateway.h"

namespace footfall::server {

int UsableCpuCount() {
  cpu_set_t cpus;
  const std::size_t allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  return static_cast<int>(std::min(allowed, config::ReadCgroupLimits().cpus.value_or(allowed)));
}

std::size_t UsableMemoryBytes() {
  const std::size_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(machine, config::ReadCgroupLimits().memory_bytes.value_or(machine));
}

int MakeRoomForClients(const config::Settings& settings) {
  const int wanted = settings.maxclients;
  // Clients must never take the descriptors that saving needs. Asio uses three for each thread.
  rlim_t reserved =
      32 + 3 * static_cast<rlim_t>(settings.threads) + 2 * settings.cluster_sentinels.size();
  if (settings.http_port != 0) {
    reserved +=
        8 + settings.bind.size() + rlim_t{http::kMaxConnections} * http::kDescriptorsPerConnection;
  }
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return wanted;
  const rlimit raised{std::clamp(wanted + reserved, limit.rlim_cur, limit.rlim_max),
                      limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  if (limit.rlim_cur <= reserved) return 0;
  return static_cast<int>(std::min<rlim_t>(wanted, limit.rlim_cur - reserved));
}

void IgnoreFatalSignals() {
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace footfall::server
