#include "commands/info_command.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "base/text.h"
#include "base/version.h"
#include "hll/simd.h"
#include "storage/saver.h"

namespace footfall::commands {
namespace {

class InfoText {
 public:
  void Heading(std::string_view title) {
    text_ += fmt::format("{}# {}\r\n", text_.empty() ? "" : "\r\n", title);
  }

  template <typename Value>
  void Add(std::string_view name, const Value& value) {
    text_ += fmt::format("{}:{}\r\n", name, value);
  }

  // Adds the figure, and its form for people.
  void AddBytes(std::string_view name, std::uint64_t bytes) {
    constexpr std::string_view kUnits = "BKMGT";
    auto scaled = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; scaled >= 1024 && unit + 1 < kUnits.size(); ++unit) scaled /= 1024;
    Add(name, bytes);
    Add(fmt::format("{}_human", name),
        fmt::format("{:.{}f}{}", scaled, unit == 0 ? 0 : 2, kUnits[unit]));
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void ServerSection(const Call& call, InfoText& info) {
  const Identity& identity = call.services().identity;
  const std::int64_t uptime_seconds = (call.now_ms() - identity.started_ms) / 1000;
  utsname system{};
  uname(&system);
  info.Add("redis_version", kRedisVersion);
  info.Add("server_name", "footfall");
  info.Add("footfall_version", Version());
  info.Add("redis_mode", "standalone");
  info.Add("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  info.Add("arch_bits", sizeof(void*) * 8);
  info.Add("simd_target", hll::SimdTarget());
  info.Add("threads", call.services().statistics.thread_count());
  info.Add("process_id", getpid());
  info.Add("run_id", identity.run_id);
  info.Add("tcp_port", call.settings().port);
  info.Add("server_time_usec", call.now_us());
  info.Add("uptime_in_seconds", uptime_seconds);
  info.Add("uptime_in_days", uptime_seconds / 86400);
  info.Add("config_file", identity.config_file);
}

void ClientsSection(const Call& call, InfoText& info) {
  info.Add("connected_clients", call.services().statistics.connected_clients.load());
  info.Add("maxclients", call.settings().maxclients);
}

void MemorySection(const Call& call, InfoText& info) {
  keyspace::Usage usage;
  for (int database = 0; database < call.settings().databases; ++database) {
    usage += call.services().keyspace.UsageOf(database);
  }
  info.AddBytes("used_memory", usage.allocated_bytes);
  info.AddBytes("used_memory_rss", call.services().statistics.resident_bytes());
}

void PersistenceSection(const Call& call, InfoText& info) {
  const storage::Saver& saver = call.services().saver;
  const storage::SaveStatus status = saver.status();
  info.Add("loading", 0);  // Clients are served only once loading is over.
  info.Add("rdb_changes_since_last_save",
           call.services().keyspace.counters().changes - status.saved_changes);
  info.Add("rdb_bgsave_in_progress", status.saving ? 1 : 0);
  info.Add("rdb_last_save_time", status.last_success_ms / 1000);
  info.Add("rdb_last_bgsave_status", saver.failing() ? "err" : "ok");
  info.Add("rdb_last_bgsave_time_sec",
           status.last_duration_ms < 0 ? -1 : status.last_duration_ms / 1000);
  info.Add("rdb_current_bgsave_time_sec",
           status.saving ? (call.now_ms() - status.attempt_started_ms) / 1000 : -1);
  info.Add("rdb_saves", status.successes);
  info.Add("aof_enabled", call.settings().appendonly ? 1 : 0);
}

void StatsSection(const Call& call, InfoText& info) {
  const Statistics& statistics = call.services().statistics;
  info.Add("total_connections_received", statistics.accepted_connections.load());
  info.Add("total_commands_processed", statistics.Total(&ThreadCounters::commands));
  info.Add("instantaneous_ops_per_sec", statistics.commands_per_second());
  info.Add("total_net_input_bytes", statistics.Total(&ThreadCounters::input_bytes));
  info.Add("total_net_output_bytes", statistics.Total(&ThreadCounters::output_bytes));
  info.Add("rejected_connections", statistics.rejected_connections.load());
  info.Add("expired_keys", call.services().keyspace.counters().expired_keys);
  info.Add("keyspace_hits", statistics.Total(&ThreadCounters::hits));
  info.Add("keyspace_misses", statistics.Total(&ThreadCounters::misses));
}

void ReplicationSection(const Call& /*call*/, InfoText& info) {
  info.Add("role", "master");
  info.Add("connected_slaves", 0);
}

void CpuSection(const Call& /*call*/, InfoText& info) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  info.Add("used_cpu_sys", fmt::format("{}.{:06}", usage.ru_stime.tv_sec, usage.ru_stime.tv_usec));
  info.Add("used_cpu_user", fmt::format("{}.{:06}", usage.ru_utime.tv_sec, usage.ru_utime.tv_usec));
}

void ClusterSection(const Call& /*call*/, InfoText& info) { info.Add("cluster_enabled", 0); }

void KeyspaceSection(const Call& call, InfoText& info) {
  for (int database = 0; database < call.settings().databases; ++database) {
    const keyspace::Usage usage = call.services().keyspace.UsageOf(database);
    if (usage.keys == 0) continue;
    info.Add(fmt::format("db{}", database),
             fmt::format("keys={},expires={},avg_ttl={}", usage.keys, usage.keys_with_deadline,
                         usage.AverageTtlMs(call.now_ms())));
  }
}

struct Section {
  std::string_view title;
  void (*write)(const Call&, InfoText&);
};

constexpr Section kSections[] = {
    {"Server", ServerSection},     {"Clients", ClientsSection},
    {"Memory", MemorySection},     {"Persistence", PersistenceSection},
    {"Stats", StatsSection},       {"Replication", ReplicationSection},
    {"CPU", CpuSection},           {"Cluster", ClusterSection},
    {"Keyspace", KeyspaceSection},
};

bool IsAskedFor(const Section& section, resp::Arguments names) {
  return names.empty() || std::ranges::any_of(names, [&](std::string_view name) {
           return EqualsIgnoringCase(name, section.title) || EqualsIgnoringCase(name, "default") ||
                  EqualsIgnoringCase(name, "all") || EqualsIgnoringCase(name, "everything");
         });
}

}  // namespace

void Info(Call& call) {
  InfoText info;
  for (const Section& section : kSections) {
    if (!IsAskedFor(section, call.args().subspan(1))) continue;
    info.Heading(section.title);
    section.write(call, info);
  }
  call.reply().Verbatim(info.text());
}

}  // namespace footfall::commands
