#include "server/config/table.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"
#include "server/config/foreign_directives.h"
#include "server/config/peer_fields.h"
#include "server/config/series_policy.h"

namespace footfall::config {
namespace {

using enum Change;

constexpr std::int64_t kMaxDuration = 1'000'000'000'000;  // As milliseconds, it fits nanoseconds.

Field OptionalPath(std::string Settings::*member) { return Path(member, IfEmpty::kAccept); }

Field Permitted(Permission Settings::*member) { return Choice(member, {"no", "yes", "local"}); }

std::vector<Setting> NetworkRows() {
  return {
      {"bind", Addresses(&Settings::bind), kNever,
       "Addresses to listen on. One that starts with a dash is skipped if it is unavailable."},
      {"port", Integer(&Settings::port, 0, 65535), kNever, "Port for plain TCP. 0 turns it off."},
      {"http-port", Integer(&Settings::http_port, 0, 65535), kNever,
       "Port for the dashboard, its API and the metrics. 0 turns it off."},
      {"http-hosts", Addresses(&Settings::http_hosts), kAlways,
       "Names under which that port may be read without a password, besides localhost."},
      {"unixsocket", OptionalPath(&Settings::unixsocket), kNever,
       "Unix socket to listen on, if any."},
      {"unixsocketperm", FileMode(&Settings::unixsocketperm), kNever,
       "Permissions of the Unix socket. 0 leaves them to the umask."},
      {"tcp-backlog", Integer(&Settings::tcp_backlog, 0), kNever,
       "Connections that may wait to be accepted."},
      {"tcp-keepalive", Integer(&Settings::tcp_keepalive, 0), kAlways,
       "Seconds of silence before a connection is probed. 0 turns probes off."},
      {"maxclients", Integer(&Settings::maxclients, 1), kAlways,
       "Clients that may be connected at once."},
      {"threads", Integer(&Settings::threads, 0, 256), kNever,
       "Event-loop threads. 0 means one for each CPU that the process may use, within its quota."},
      {"timeout", Integer(&Settings::timeout, 0), kAlways,
       "Seconds after which an idle client is disconnected. 0 means never."},
      {"client-output-buffer-limit", Limits(&Settings::client_output_buffer_limit), kAlways,
       "Unsent output at which a client is disconnected: at once, or after the seconds. 0 is "
       "none."},
  };
}

std::vector<Setting> TlsRows() {
  return {
      {"tls-port", Integer(&Settings::tls_port, 0, 65535), kNever, "Port for TLS. 0 turns it off."},
      {"tls-cert-file", OptionalPath(&Settings::tls_cert_file), kProtected,
       "The server's certificate, followed by any intermediate ones, in PEM."},
      {"tls-key-file", OptionalPath(&Settings::tls_key_file), kProtected,
       "The certificate's private key, in PEM."},
      {"tls-key-file-pass", Secret(Text(&Settings::tls_key_file_pass)), kAlways,
       "The private key's password, if it has one."},
      {"tls-ca-cert-file", OptionalPath(&Settings::tls_ca_cert_file), kProtected,
       "The authorities that sign clients' certificates, in PEM."},
      {"tls-ca-cert-dir", OptionalPath(&Settings::tls_ca_cert_dir), kProtected,
       "A directory of such authorities, prepared with openssl rehash."},
      {"tls-auth-clients", Choice(&Settings::tls_auth_clients, {"no", "yes", "optional"}), kAlways,
       "Whether a client must present a certificate."},
      {"tls-protocols", TlsVersions(&Settings::tls_protocols), kAlways,
       "Versions of TLS to accept. Empty means both."},
      {"tls-ciphers", Text(&Settings::tls_ciphers), kAlways,
       "Ciphers for TLS 1.2, in OpenSSL's notation. Empty leaves them to OpenSSL."},
      {"tls-ciphersuites", Text(&Settings::tls_ciphersuites), kAlways,
       "Cipher suites for TLS 1.3, with colons between them. Empty leaves them to OpenSSL."},
      {"tls-prefer-server-ciphers", Switch(&Settings::tls_prefer_server_ciphers), kAlways,
       "Choose a cipher by the server's order, not the client's."},
  };
}

std::vector<Setting> AccessRows() {
  return {
      {"requirepass", Secret(Text(&Settings::requirepass)), kAlways,
       "The default user's password. Empty means none."},
      {"user", Secret(UserLines(&Settings::user)), kNever,
       "An ACL user. Give it once for each user."},
      {"aclfile", OptionalPath(&Settings::aclfile), kNever, "File of ACL users, if any."},
      {"acllog-max-len", Integer(&Settings::acllog_max_len, 0), kAlways,
       "Entries that ACL LOG keeps."},
      {"acl-pubsub-default",
       Choice(&Settings::acl_pubsub_all_channels, {"resetchannels", "allchannels"}), kAlways,
       "The channels that a new user may use: none or all."},
      {"protected-mode", Switch(&Settings::protected_mode), kAlways,
       "Refuse clients from other machines while the default user has no password."},
      {"enable-protected-configs", Permitted(&Settings::enable_protected_configs), kNever,
       "Whether clients, or only local ones, may change paths with CONFIG SET."},
      {"enable-debug-command", Permitted(&Settings::enable_debug_command), kNever,
       "Whether clients, or only local ones, may use DEBUG."},
  };
}

std::vector<Setting> CommandRows() {
  return {
      {"databases", Integer(&Settings::databases, 1, 16384), kNever,
       "Databases that SELECT can choose."},
      {"series", PolicyLines(&Settings::series), kNever,
       "A series policy: its time zone, and what to keep. Give it once for each glob."},
      {"check-slots", Switch(&Settings::check_slots), kAlways,
       "Answer CROSSSLOT, as a cluster would, when a command's keys are in different slots."},
      {"hll-sparse-max-bytes", Size(&Settings::hll_sparse_max_bytes, 0), kAlways,
       "Size past which a sketch changes from Redis's sparse encoding to the dense one."},
      {"proto-max-bulk-len", Size(&Settings::proto_max_bulk_len, kMebibyte, kLargestBulkBytes),
       kAlways, "Longest argument of a request, and longest string."},
      {"client-query-buffer-limit", Size(&Settings::client_query_buffer_limit, kMebibyte), kAlways,
       "A client's unfinished request, queued commands, watches and subscriptions, at most."},
      {"busy-reply-threshold", Integer(&Settings::busy_reply_threshold, 0, kMaxDuration), kAlways,
       "Milliseconds that a script runs before others get BUSY and may kill it. 0 means never.",
       "lua-time-limit"},
      {"maxmemory", Size(&Settings::maxmemory, 0), kAlways,
       "Memory for keys and scripts. 0 means no limit."},
      {"maxmemory-policy",
       Choice(&Settings::maxmemory_policy,
              {"noeviction", "allkeys-lru", "allkeys-lrm", "allkeys-lfu", "allkeys-random",
               "volatile-lru", "volatile-lrm", "volatile-lfu", "volatile-random", "volatile-ttl"}),
       kAlways,
       "Which keys are evicted at maxmemory. If there are none, commands that add data are "
       "refused."},
      {"maxmemory-samples", Integer(&Settings::maxmemory_samples, 1, 64), kAlways,
       "Keys that are compared to choose each one to evict."},
      {"maxmemory-clients", Budget(&Settings::maxmemory_clients), kAlways,
       "Memory for all clients together, past which the largest are disconnected. 0 means no "
       "limit."},
      {"notify-keyspace-events",
       OnlyDefault(Text(&Settings::notify_keyspace_events),
                   "Footfall sends no keyspace notifications"),
       kAlways, "Accepted because clients ask for it."},
  };
}

std::vector<Setting> StorageRows() {
  return {
      {"dir", Path(&Settings::dir, IfEmpty::kRefuse), kNever,
       "Data directory, created if it is missing."},
      {"dbfilename", FileName(&Settings::dbfilename), kProtected,
       "The snapshot's name in the data directory."},
      {"save", SavePoints(&Settings::save), kAlways,
       "Take a snapshot after so many seconds, if there were at least so many changes."},
      {"rdbcompression", Switch(&Settings::rdbcompression), kAlways,
       "Compress strings in snapshots."},
      {"stop-writes-on-bgsave-error", Switch(&Settings::stop_writes_on_bgsave_error), kAlways,
       "Refuse writes while there are save points and the last snapshot has failed."},
      {"skip-unsupported-types", Switch(&Settings::skip_unsupported_types), kAlways,
       "Take the strings of a snapshot, log or primary that also has other types, instead of "
       "refusing it."},
      {"appendonly", Switch(&Settings::appendonly), kAlways,
       "Write every change to the append-only log."},
      {"appenddirname", FileName(&Settings::appenddirname), kNever,
       "The log's directory in the data directory."},
      {"appendfilename", FileName(&Settings::appendfilename), kNever,
       "The start of the names of the log's files."},
      {"appendfsync", Choice(&Settings::appendfsync, {"always", "everysec", "no"}), kAlways,
       "When the log is synced: before a write is answered, each second, or as the system likes."},
      {"auto-aof-rewrite-percentage", Integer(&Settings::auto_aof_rewrite_percentage, 0), kAlways,
       "Growth since the last rewrite at which the log is rewritten. 0 means never."},
      {"auto-aof-rewrite-min-size", Size(&Settings::auto_aof_rewrite_min_size, 0), kAlways,
       "Size below which the log is not rewritten for its growth."},
      {"aof-load-truncated", Switch(&Settings::aof_load_truncated), kAlways,
       "Drop a last record that a crash left unfinished, instead of refusing to start."},
  };
}

std::vector<Setting> ReplicaRows() {
  return {
      {"replicaof", Primary(&Settings::replicaof), kNever,
       "The primary to follow, if any. The command REPLICAOF changes it.", "slaveof"},
      {"masteruser", Text(&Settings::masteruser), kAlways,
       "The user to log in to the primary and to other nodes as. Empty means the default user.",
       "primaryuser"},
      {"masterauth", Secret(Text(&Settings::masterauth)), kAlways,
       "That user's password. Empty means none.", "primaryauth"},
      {"tls-replication", Switch(&Settings::tls_replication), kAlways,
       "Use TLS to reach the primary, and a cluster's nodes and Sentinels."},
      {"tls-client-cert-file", OptionalPath(&Settings::tls_client_cert_file), kProtected,
       "The certificate to show them, if it is not tls-cert-file."},
      {"tls-client-key-file", OptionalPath(&Settings::tls_client_key_file), kProtected,
       "That certificate's private key."},
      {"tls-client-key-file-pass", Secret(Text(&Settings::tls_client_key_file_pass)), kAlways,
       "That key's password, if it has one."},
      {"replica-read-only",
       OnlyDefault(Switch(&Settings::replica_read_only), "Footfall has no writable replicas"),
       kAlways, "Accepted because clients ask for it.", "slave-read-only"},
      {"replica-serve-stale-data", Switch(&Settings::replica_serve_stale_data), kAlways,
       "Answer reads while the link to the primary is down.", "slave-serve-stale-data"},
      {"replica-priority", Integer(&Settings::replica_priority, 0), kAlways,
       "Sentinel promotes the replica with the lowest. 0 means never.", "slave-priority"},
      {"replica-announced", Switch(&Settings::replica_announced), kAlways,
       "Let Sentinel tell clients of this replica."},
      {"replica-announce-ip", Host(&Settings::replica_announce_ip), kAlways,
       "The address that the primary lists this replica under, if not the one that it sees.",
       "slave-announce-ip"},
      {"replica-announce-port", Integer(&Settings::replica_announce_port, 0, 65535), kAlways,
       "The same for the port. 0 means the one that it listens on.", "slave-announce-port"},
  };
}

std::vector<Setting> PrimaryRows() {
  return {
      {"repl-backlog-size", Size(&Settings::repl_backlog_size, 1), kAlways,
       "Recent changes that are kept, so that a replica can resume without a full sync."},
      {"repl-diskless-sync-delay", Integer(&Settings::repl_diskless_sync_delay, 0), kAlways,
       "Seconds that a full sync waits for more replicas to share it."},
      {"repl-ping-replica-period", Integer(&Settings::repl_ping_replica_period, 1), kAlways,
       "Seconds between pings to the replicas.", "repl-ping-slave-period"},
      {"repl-timeout", Integer(&Settings::repl_timeout, 1), kAlways,
       "Seconds of silence after which either end drops a link."},
      {"shutdown-timeout", Integer(&Settings::shutdown_timeout, 0), kAlways,
       "Seconds that a shutdown waits for replicas to take the last writes."},
      {"min-replicas-to-write", Integer(&Settings::min_replicas_to_write, 0), kAlways,
       "Refuse writes while fewer replicas are in touch.", "min-slaves-to-write"},
      {"min-replicas-max-lag", Integer(&Settings::min_replicas_max_lag, 0), kAlways,
       "Seconds for which a replica's last word counts as being in touch. 0 turns the rule off.",
       "min-slaves-max-lag"},
  };
}

std::vector<Setting> ClusterRows() {
  return {
      {"cluster-enabled", Switch(&Settings::cluster_enabled), kNever,
       "Serve one group's slots of the slot map, and redirect clients for the others."},
      {"cluster-group", GroupLines(&Settings::cluster_groups), kNever,
       "A group of the slot map, until footfall cluster changes that. Give it once for each."},
      {"cluster-sentinels", ServerList(&Settings::cluster_sentinels), kNever,
       "The Sentinels that know each group's primary, under the group's name."},
      {"cluster-sentinel-user", Text(&Settings::cluster_sentinel_user), kAlways,
       "The user to log in to them as. Empty means the default user."},
      {"cluster-sentinel-password", Secret(Text(&Settings::cluster_sentinel_password)), kAlways,
       "That user's password. Empty means none."},
      {"cluster-announce-ip", Host(&Settings::cluster_announce_ip), kNever,
       "This node's host in the slot map, if that is no address of this machine."},
      {"cluster-announce-port", Integer(&Settings::cluster_announce_port, 0, 65535), kNever,
       "This node's port in the slot map. 0 means one that it listens on."},
  };
}

std::vector<Setting> LogRows() {
  return {
      {"loglevel",
       Choice(&Settings::loglevel, {"debug", "verbose", "notice", "warning", "nothing"}), kAlways,
       "The least important messages to log."},
      {"logfile", OptionalPath(&Settings::logfile), kNever,
       "File to log to. Empty means standard output."},
      {"slowlog-log-slower-than", Integer(&Settings::slowlog_log_slower_than, -1, kMaxDuration),
       kAlways, "Microseconds that a command must take to enter SLOWLOG. -1 turns it off."},
      {"slowlog-max-len", Integer(&Settings::slowlog_max_len, 0), kAlways,
       "Entries that SLOWLOG keeps."},
  };
}

std::vector<Setting> MakeTable() {
  std::vector<Setting> table;
  for (const auto rows : {NetworkRows, TlsRows, AccessRows, CommandRows, StorageRows, ReplicaRows,
                          PrimaryRows, ClusterRows, LogRows}) {
    for (Setting& row : rows()) table.push_back(std::move(row));
  }
  return table;
}

// Levenshtein distance, ignoring case, where a substitution costs a deletion and an insertion.
// That favours names with much in common over names that are merely short.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const bool same = ToLower(c) == ToLower(b[j - 1]);
      diagonal = std::exchange(row[j], same ? diagonal : std::min(row[j], row[j - 1]) + 1);
    }
  }
  return row.back();
}

}  // namespace

absl::Status Setting::Parse(std::string_view text, Settings& settings) const {
  if (field.parse(text, settings)) return absl::OkStatus();
  return field.explain ? field.explain(text, settings) : Refuse(QuotedUnlessSecret(text));
}

absl::Status Setting::Refuse(std::string_view shown) const {
  return Error("{} cannot be {}: expected {}", name, field.is_secret ? "that" : shown,
               field.expected);
}

std::span<const Setting> AllSettings() {
  static const std::vector<Setting> table = MakeTable();
  return table;
}

const Setting* FindSetting(std::string_view name) {
  for (const Setting& setting : AllSettings()) {
    if (EqualsIgnoringCase(setting.name, name)) return &setting;
    if (!name.empty() && EqualsIgnoringCase(setting.alias, name)) return &setting;
  }
  return nullptr;
}

std::string QuotedUnlessSecret(std::string_view text) {
  const std::string lower = ToLower(text);
  std::size_t shown = text.size();
  const auto hide_after = [&](std::string_view name) {
    const std::size_t start = lower.find(name);
    if (start != lower.npos) shown = std::min(shown, start + name.size());
  };
  for (const Setting& setting : AllSettings()) {
    if (!setting.field.is_secret) continue;
    hide_after(setting.name);
    if (!setting.alias.empty()) hide_after(setting.alias);
  }
  for (const std::string_view name : kSecretDirectives) hide_after(name);
  return Quoted(fmt::format("{}{}", text.substr(0, shown), shown < text.size() ? "..." : ""));
}

std::string_view NearestName(std::string_view name, std::span<const std::string_view> other_names) {
  std::vector<std::string_view> names(other_names.begin(), other_names.end());
  for (const Setting& setting : AllSettings()) names.push_back(setting.name);
  // As a share of both lengths, so that "keepalive" is nearer to "tcp-keepalive" than to "save".
  const auto distance = [name](std::string_view other) {
    return static_cast<double>(EditDistance(name, other)) /
           static_cast<double>(name.size() + other.size());
  };
  return *std::min_element(names.begin(), names.end(),
                           [&](auto a, auto b) { return distance(a) < distance(b); });
}

}  // namespace footfall::config
