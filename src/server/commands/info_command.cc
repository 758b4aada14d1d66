#include "server/commands/info_command.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "base/text.h"
#include "base/version.h"
#include "data/persistence/persistence.h"
#include "formats/resp/info_fields.h"
#include "server/acl/users.h"
#include "server/commands/replication_info.h"
#include "server/config/config_file.h"
#include "server/config/table.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/memory_limit.h"
#include "server/replication/replication.h"
#include "server/scripting/cache.h"
#include "server/sessions/broker.h"
#include "server/sessions/registry.h"
#include "sketch/hll/simd.h"

namespace footfall::commands {
namespace {

void ServerSection(const Call& call, resp::InfoFields& info) {
  const Identity& identity = call.services().identity;
  const std::int64_t uptime_seconds =
      (call.services().clock.SteadyMillis() - identity.started_ms) / 1000;
  utsname system{};
  uname(&system);
  info.Add("redis_version", std::string(kRedisVersion));
  info.Add("server_name", "footfall");
  info.Add("footfall_version", std::string(Version()));
  info.Add("redis_mode", call.settings().cluster_enabled ? "cluster" : "standalone");
  info.Add("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  info.Add("arch_bits", sizeof(void*) * 8);
  info.Add("simd_target", std::string(hll::SimdTarget()));
  info.Add("threads", call.services().statistics.thread_count());
  info.Add("process_id", getpid());
  info.Add("run_id", identity.run_id);
  info.Add("tcp_port", call.settings().port != 0 ? call.settings().port : call.settings().tls_port);
  info.Add("server_time_usec", call.now_us());
  info.Add("uptime_in_seconds", uptime_seconds);
  info.Add("uptime_in_days", uptime_seconds / 86400);
  info.Add("config_file", call.services().config_file.path().native());
}

void ClientsSection(const Call& call, resp::InfoFields& info) {
  std::size_t connected = 0;
  std::size_t waiting = 0;
  std::size_t subscribers = 0;
  std::size_t watching = 0;
  sessions::Publish(call.session());
  call.services().clients.ForEach([&](const sessions::Peer&, const sessions::Profile& profile) {
    connected += profile.is_replica ? 0 : 1;
    waiting += profile.waiting ? 1 : 0;
    subscribers += profile.is_subscriber() ? 1 : 0;
    watching += profile.watched_keys > 0 ? 1 : 0;
  });
  info.Add("connected_clients", connected);
  info.Add("maxclients", call.settings().maxclients);
  info.Add("blocked_clients", waiting);
  info.Add("pubsub_clients", subscribers);
  info.Add("watching_clients", watching);
  AddPauseFields(call, info);
}

void MemorySection(const Call& call, resp::InfoFields& info) {
  const Services& services = call.services();
  std::size_t lua_bytes = 0;
  for (int thread = 0; thread < services.statistics.thread_count(); ++thread) {
    lua_bytes += services.statistics.thread(thread).lua_bytes;
  }
  const std::size_t log_bytes = services.persistence.changes().allocated_bytes();
  const std::size_t client_bytes = services.statistics.client_buffers.bytes();
  const std::size_t backlog_bytes = services.replication.feed().status().allocated_bytes;
  const std::size_t uncounted_bytes = client_bytes + log_bytes + backlog_bytes;
  info.AddBytes("used_memory", MemoryLimit::CountedBytes(services) + uncounted_bytes);
  info.AddBytes("used_memory_rss", services.statistics.resident_bytes());
  info.Add("used_memory_dataset", services.keyspace.allocated_bytes());
  info.AddBytes("used_memory_lua", lua_bytes);
  info.AddBytes("used_memory_scripts", services.scripts.source_bytes());
  info.Add("number_of_cached_scripts", services.scripts.statistics().scripts);
  info.Add("mem_clients_normal", client_bytes);
  info.Add("mem_aof_buffer", log_bytes);
  info.Add("mem_replication_backlog", backlog_bytes);
  info.Add("mem_not_counted_for_evict", uncounted_bytes);
  info.AddBytes("total_system_memory", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  info.AddBytes("maxmemory", call.settings().maxmemory);
  info.Add("maxmemory_policy", config::FindSetting("maxmemory-policy")->Print(call.settings()));
  info.AddBytes("maxmemory_clients", services.clients.memory_limit());
}

void AddLogFields(const Call& call, resp::InfoFields& info) {
  persistence::Persistence& persistence = call.services().persistence;
  const persistence::RewriteStatus status = persistence.rewriter().status();
  info.Add("aof_enabled", call.settings().appendonly ? 1 : 0);
  info.Add("aof_rewrite_in_progress", status.rewriting ? 1 : 0);
  info.Add("aof_rewrite_scheduled", status.scheduled ? 1 : 0);
  info.Add("aof_last_rewrite_time_sec",
           status.last_duration_ms < 0 ? -1 : status.last_duration_ms / 1000);
  info.Add("aof_current_rewrite_time_sec",
           status.rewriting ? (call.now_ms() - status.attempt_started_ms) / 1000 : -1);
  info.Add("aof_last_bgrewrite_status", status.failures_in_a_row > 0 ? "err" : "ok");
  info.Add("aof_rewrites", status.successes);
  info.Add("aof_rewrites_consecutive_failures", status.failures_in_a_row);
  const bool failed_to_start =
      call.settings().appendonly && !persistence.aof().on() && status.failures_in_a_row > 0;
  info.Add("aof_last_write_status", persistence.aof().failing() || failed_to_start ? "err" : "ok");
  if (!call.settings().appendonly) return;
  info.Add("aof_current_size", status.total_bytes);
  info.Add("aof_base_size", status.base_bytes);
}

void PersistenceSection(const Call& call, resp::InfoFields& info) {
  const persistence::Saver& saver = call.services().persistence.saver();
  const persistence::SaveStatus status = saver.status();
  info.Add("loading", call.services().loading ? 1 : 0);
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
  AddLogFields(call, info);
}

void StatsSection(const Call& call, resp::InfoFields& info) {
  const Statistics& statistics = call.services().statistics;
  info.Add("total_connections_received", statistics.accepted_connections.load());
  info.Add("total_commands_processed", statistics.TotalCalls());
  info.Add("instantaneous_ops_per_sec", statistics.commands_per_second());
  info.Add("total_net_input_bytes", statistics.Total(&ThreadCounters::input_bytes));
  info.Add("total_net_output_bytes", statistics.Total(&ThreadCounters::output_bytes));
  info.Add("rejected_connections", statistics.rejected_connections.load());
  const replication::SyncCounts syncs = call.services().replication.feed().status().syncs;
  info.Add("sync_full", syncs.full);
  info.Add("sync_partial_ok", syncs.partial);
  info.Add("sync_partial_err", syncs.refused_partial);
  info.Add("expired_keys", call.services().keyspace.counters().expired_keys);
  info.Add("evicted_keys", call.services().keyspace.counters().evicted_keys);
  info.Add("evicted_clients", call.services().clients.evictions());
  info.Add("keyspace_hits", statistics.Total(&ThreadCounters::hits));
  info.Add("keyspace_misses", statistics.Total(&ThreadCounters::misses));
  info.Add("evicted_scripts", call.services().scripts.statistics().evicted);
  info.Add("pubsub_channels", call.services().broker.Count(sessions::Topic::kChannel));
  info.Add("pubsub_patterns", call.services().broker.Count(sessions::Topic::kPattern));
  info.Add("total_error_replies", statistics.error_replies.load());
  info.Add("client_query_buffer_limit_disconnections",
           statistics.input_limit_disconnections.load());
  info.Add("client_output_buffer_limit_disconnections",
           statistics.output_limit_disconnections + syncs.dropped_at_limit);
  const acl::Log& denials = call.services().users.log();
  info.Add("acl_access_denied_auth", denials.Total(acl::Denial::Reason::kAuth));
  info.Add("acl_access_denied_cmd", denials.Total(acl::Denial::Reason::kCommand));
  info.Add("acl_access_denied_key", denials.Total(acl::Denial::Reason::kKey));
  info.Add("acl_access_denied_channel", denials.Total(acl::Denial::Reason::kChannel));
}

void CpuSection(const Call& /*call*/, resp::InfoFields& info) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  info.Add("used_cpu_sys", fmt::format("{}.{:06}", usage.ru_stime.tv_sec, usage.ru_stime.tv_usec));
  info.Add("used_cpu_user", fmt::format("{}.{:06}", usage.ru_utime.tv_sec, usage.ru_utime.tv_usec));
}

void CommandsSection(const Call& call, resp::InfoFields& info) {
  const Statistics& statistics = call.services().statistics;
  for (const Command& command : call.services().table.all()) {
    const std::uint64_t calls = statistics.Total(command.id, &CommandCounters::calls);
    const std::uint64_t rejected = statistics.Total(command.id, &CommandCounters::rejected);
    if (calls + rejected == 0) continue;
    const std::uint64_t ns = statistics.Total(command.id, &CommandCounters::nanoseconds);
    const double mean_us =
        calls == 0 ? 0 : static_cast<double>(ns) / static_cast<double>(1000 * calls);
    info.AddParts(fmt::format("cmdstat_{}", command.name),
                  {{"calls", calls},
                   {"usec", ns / 1000},
                   {"usec_per_call", fmt::format("{:.2f}", mean_us)},
                   {"rejected_calls", rejected},
                   {"failed_calls", statistics.Total(command.id, &CommandCounters::failed)}});
  }
}

void ErrorsSection(const Call& call, resp::InfoFields& info) {
  for (const auto& [code, count] : call.services().statistics.errors_by_code()) {
    info.AddParts("errorstat_" + code, {{"count", count}});
  }
}

void ClusterSection(const Call& call, resp::InfoFields& info) {
  info.Add("cluster_enabled", call.settings().cluster_enabled ? 1 : 0);
}

void KeyspaceSection(const Call& call, resp::InfoFields& info) {
  for (int database = 0; database < call.settings().databases; ++database) {
    const keyspace::Usage usage = call.services().keyspace.UsageOf(database);
    if (usage.keys == 0) continue;
    info.AddParts(fmt::format("db{}", database), {{"keys", usage.keys},
                                                  {"expires", usage.keys_with_deadline},
                                                  {"avg_ttl", usage.AverageTtlMs(call.now_ms())}});
  }
}

void SketchesSection(const Call& call, resp::InfoFields& info) {
  keyspace::Usage usage;
  for (int database = 0; database < call.settings().databases; ++database) {
    usage += call.services().keyspace.UsageOf(database);
  }
  info.Add("sketches", usage.sketches.all);
  info.Add("dense_sketches", usage.sketches.dense);
  info.Add("sketches_without_ttl", usage.sketches.without_deadline);
  info.Add("late_events", call.services().statistics.Total(&ThreadCounters::late_events));
  info.Add("future_events", call.services().statistics.Total(&ThreadCounters::future_events));
}

struct Section {
  std::string_view title;
  void (*write)(const Call&, resp::InfoFields&);
  bool by_default = true;
};

constexpr Section kSections[] = {
    {"Server", ServerSection},     {"Clients", ClientsSection},
    {"Memory", MemorySection},     {"Persistence", PersistenceSection},
    {"Stats", StatsSection},       {"Replication", ReplicationSection},
    {"CPU", CpuSection},           {"Commandstats", CommandsSection, false},
    {"Errorstats", ErrorsSection}, {"Cluster", ClusterSection},
    {"Sketches", SketchesSection}, {"Keyspace", KeyspaceSection},
};

bool IsAskedFor(const Section& section, resp::Arguments names) {
  if (names.empty()) return section.by_default;
  return std::ranges::any_of(names, [&](std::string_view name) {
    if (EqualsIgnoringCase(name, "default")) return section.by_default;
    return EqualsIgnoringCase(name, section.title) || EqualsIgnoringCase(name, "all") ||
           EqualsIgnoringCase(name, "everything");
  });
}

}  // namespace

void Info(Call& call) {
  if (resp::InfoFields* sink = call.session().info_sink) {
    for (const Section& section : kSections) section.write(call, *sink);
    return call.reply().Ok();
  }
  std::string text;
  for (const Section& section : kSections) {
    if (!IsAskedFor(section, call.args().subspan(1))) continue;
    resp::InfoFields info;
    section.write(call, info);
    text += fmt::format("{}# {}\r\n{}", text.empty() ? "" : "\r\n", section.title, info.ToText());
  }
  call.reply().Verbatim(text);
}

}  // namespace footfall::commands
