#include "server/process.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdint>

#include "server/http/daemon.h"

namespace footfall::server {

int UsableCpuCount() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

int MakeRoomForClients(const config::Settings& settings) {
  const int wanted = settings.maxclients;
  // Clients must never take the descriptors that saving needs. Asio uses three for each thread.
  rlim_t reserved =
      32 + 3 * static_cast<rlim_t>(settings.threads) + 2 * settings.cluster_sentinels.size();
  if (settings.http_port != 0) reserved += settings.bind.size() * (http::kMaxConnections + 2);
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
