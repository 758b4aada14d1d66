#include "server/config/foreign_directives.h"

#include <string>

#include "base/glob.h"
#include "base/text.h"

namespace footfall::config {
namespace {

constexpr std::string_view kSignalAdvice =
    "Footfall saves on a signal if there are save points; use SHUTDOWN for anything else";

constexpr ForeignDirective kRiskyDirectives[] = {
    {"rename-command", {}, "deny the command with an ACL rule, such as -flushall"},
    {"loadmodule", {}, "Footfall has no modules"},
    {"sentinel", {}, "Footfall is not a Sentinel"},
    {"bind-source-addr", "", "the system chooses the address to connect from; use a route"},
    {"replica-ignore-maxmemory", "yes", "a replica leaves eviction to its primary"},
    {"shutdown-on-sigint", "default", kSignalAdvice},
    {"shutdown-on-sigterm", "default", kSignalAdvice},
    {"preload-file", "", "copy the snapshot, or the log's directory, into an empty dir"},
    {"unixsocketgroup", "", "put the socket in a set-group-ID directory of that group"},
    {"socket-mark-id", "0", "Footfall does not mark packets; match them by port"},
    {"tls-auth-clients-user", "off", "a certificate does not log a client in; have it send AUTH"},
    {"tls-auto-reload-interval", "0", "reload certificates with CONFIG SET"},
    {"tls-expected-peer-name", "", "any name is accepted; use an authority that signs only peers"},
    {"rdma-port", "0", "Footfall has no RDMA; use TCP"},
    {"import-mode", "no", "Footfall always expires keys"},
};

// clang-format off
constexpr std::string_view kHarmlessDirectives[] = {
    // Running as a service, and logging.
    "daemonize", "pidfile", "supervised", "always-show-logo", "set-proc-title",
    "proc-title-template", "syslog-enabled", "syslog-ident", "syslog-facility", "log-format",
    "log-timestamp-format", "hide-user-data-from-log", "crash-log-enabled",
    "crash-memcheck-enabled", "ignore-warnings", "locale-collate",
    "availability-zone", "extended-redis-compatibility", "enable-module-command",
    "enable-debug-assert",
    // Tuning for another implementation.
    "hz", "dynamic-hz", "io-threads", "io-threads-do-reads", "activerehashing", "activedefrag",
    "active-defrag-*", "active-expire-effort", "lazyfree-*", "jemalloc-bg-thread", "disable-thp",
    "oom-score-adj", "oom-score-adj-values", "*[-_]cpulist", "lookahead", "prefetch-batch-max-size",
    "max-new-*-per-cycle", "mptcp", "rdma-*", "hash-seed", "lfu-decay-time", "lfu-log-factor",
    "maxmemory-eviction-tenacity", "tracking-table-max-keys",
    "lua-replicate-commands", "latency-*", "commandlog-*", "slowlog-entry-max-*",
    "key-memory-histograms", "tls-session-*", "tls-dh-params-file",
    // Other data types.
    "hash-max-*", "list-max-*", "list-compress-depth", "set-max-*", "zset-max-*", "stream-*",
    "array-*", "vset-*", "hash-min-template-entries", "hash-rdb-load-*",
    // Snapshots and logs, which are always checked in full and written in one way.
    "rdbchecksum", "rdb-del-sync-files", "rdb-save-incremental-fsync", "rdb-version-check",
    "sanitize-dump-payload", "no-appendfsync-on-rewrite", "aof-*",
    // The command BACKUP.
    "backupdirname", "backup-sealed-ttl",
    // Other ways to sync, and the gossip of Redis Cluster.
    "repl-*", "replica-*", "dual-channel-replication-enabled", "propagation-error-behavior",
    "cluster-*", "slot-migration-*", "tls-cluster",
};
// clang-format on

std::string WithRedisWording(std::string_view name) {
  constexpr std::string_view kOlderWord = "slave";
  std::string result = ToLower(name);
  if (const std::size_t at = result.find(kOlderWord); at != std::string::npos) {
    result.replace(at, kOlderWord.size(), "replica");
  }
  return result;
}

}  // namespace

absl::Status ForeignDirective::CheckIgnorable(std::string_view value) const {
  if (advice.empty() || (harmless && EqualsIgnoringCase(value, *harmless))) return absl::OkStatus();
  return Error("{} cannot be honoured, so remove it: {}", name, advice);
}

std::optional<ForeignDirective> FindForeignDirective(std::string_view name) {
  const std::string usual = WithRedisWording(name);
  // A glob must not match a name that has run into its value.
  if (usual.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != usual.npos) return {};
  for (const ForeignDirective& directive : kRiskyDirectives) {
    if (directive.name == usual) return directive;
  }
  for (const std::string_view pattern : kHarmlessDirectives) {
    if (GlobMatches(pattern, usual)) return ForeignDirective{.name = pattern};
  }
  return {};
}

std::vector<std::string_view> ForeignDirectiveNames() {
  std::vector<std::string_view> names;
  for (const ForeignDirective& directive : kRiskyDirectives) names.push_back(directive.name);
  for (const std::string_view name : kHarmlessDirectives) {
    if (name.find('*') == std::string_view::npos) names.push_back(name);
  }
  return names;
}

}  // namespace footfall::config
