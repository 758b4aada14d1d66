// Every setting and its default. Each member has a row in table.cc, which gives its meaning and
// the values that it may take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/calendar/policy.h"
#include "data/keyspace/eviction_policy.h"
#include "data/persistence/options.h"
#include "server/config/address.h"

namespace footfall::config {

inline constexpr std::size_t kKibibyte = 1024;
inline constexpr std::size_t kMebibyte = 1024 * kKibibyte;
inline constexpr std::size_t kGibibyte = 1024 * kMebibyte;

inline constexpr std::size_t kLargestBulkBytes = 2 * kGibibyte;

enum class LogLevel { kDebug, kVerbose, kNotice, kWarning, kNothing };

// Who may do something dangerous: nobody, anybody, or clients on loopback and the Unix socket.
enum class Permission { kNo, kYes, kLocal };

// A client is disconnected when its unsent replies reach `hard_bytes`, or stay above `soft_bytes`
// for `soft_seconds`. A size of 0 is no limit.
struct OutputLimit {
  std::size_t hard_bytes;
  std::size_t soft_bytes;
  std::int64_t soft_seconds;

  bool operator==(const OutputLimit&) const = default;
};

struct OutputLimits {
  OutputLimit normal = {kGibibyte, 0, 0};  // Unlike in Redis, a client that never reads has one.
  OutputLimit replica = {256 * kMebibyte, 64 * kMebibyte, 60};
  OutputLimit pubsub = {32 * kMebibyte, 8 * kMebibyte, 60};

  bool operator==(const OutputLimits&) const = default;
};

// An amount of memory, which may depend on how much there is.
struct MemoryBudget {
  enum class Unit { kAutomatic, kBytes, kPercent };

  Unit unit = Unit::kAutomatic;
  std::size_t amount = 0;

  bool operator==(const MemoryBudget&) const = default;
};

using keyspace::EvictionPolicy;
using persistence::SavePoint;
using persistence::SyncPolicy;

enum class ClientCertificates { kIgnored, kRequired, kOptional };

enum class TlsVersion { kTls12, kTls13 };

inline constexpr int kLastSlot = 16383;

// Both ends are included.
struct SlotRange {
  int first;
  int last;

  bool operator==(const SlotRange&) const = default;
};

// A primary and its replicas, and the slots that they serve.
struct ClusterGroup {
  std::string name;
  std::vector<SlotRange> slots;
  std::vector<Address> nodes;  // The first starts as the primary.

  bool operator==(const ClusterGroup&) const = default;
};

struct Settings {
  bool checks_slots() const { return check_slots || cluster_enabled; }
  bool is_tls_only() const { return port == 0 && tls_port != 0; }
  bool needs_replicas() const { return min_replicas_to_write > 0 && min_replicas_max_lag > 0; }

  // Addresses or host names. "*" is all of IPv4 and "::*" all of IPv6. One that starts with "-" is
  // skipped if it is unavailable. Empty: no TCP.
  std::vector<std::string> bind = {"127.0.0.1", "-::1"};
  int port = 6379;         // 0: no TCP.
  std::string unixsocket;  // Empty: none.
  int unixsocketperm = 0;  // Permission bits. 0: left to the umask.
  int tcp_backlog = 511;
  int tcp_keepalive = 300;  // Seconds. 0: off.
  int maxclients = 10000;
  int threads = 0;  // 0: as many as the CPUs that the process may use.
  int timeout = 0;  // Seconds. 0: never.
  OutputLimits client_output_buffer_limit;

  int http_port = 0;  // 0: no HTTP.
  std::vector<std::string> http_hosts;

  int tls_port = 0;  // 0: no TLS.
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_key_file_pass;
  std::string tls_ca_cert_file;
  std::string tls_ca_cert_dir;
  ClientCertificates tls_auth_clients = ClientCertificates::kRequired;
  std::vector<TlsVersion> tls_protocols;  // Empty: all.
  std::string tls_ciphers;                // Empty: OpenSSL's choice.
  std::string tls_ciphersuites;           // The same.
  bool tls_prefer_server_ciphers = false;
  bool tls_replication = false;
  std::string tls_client_cert_file;  // Empty: the server's own certificate and key.
  std::string tls_client_key_file;
  std::string tls_client_key_file_pass;

  std::string requirepass;        // Empty: none.
  std::vector<std::string> user;  // One line of ACL rules each, starting with the user's name.
  std::string aclfile;            // Empty: none.
  int acllog_max_len = 128;
  bool acl_pubsub_all_channels = false;
  bool protected_mode = true;
  Permission enable_protected_configs = Permission::kNo;
  Permission enable_debug_command = Permission::kNo;

  int databases = 16;
  bool check_slots = false;
  std::size_t hll_sparse_max_bytes = 3000;
  std::size_t proto_max_bulk_len = 512 * kMebibyte;
  std::size_t client_query_buffer_limit = kGibibyte;
  std::int64_t busy_reply_threshold = 5000;  // Milliseconds. 0: never.
  std::size_t maxmemory = 0;                 // 0: no limit.
  EvictionPolicy maxmemory_policy = EvictionPolicy::kNoEviction;
  int maxmemory_samples = 16;
  MemoryBudget maxmemory_clients;
  std::string notify_keyspace_events;  // Always empty.

  std::vector<calendar::Policy> series;  // The first that matches a series applies.

  std::string dir = ".";
  std::string dbfilename = "dump.rdb";
  std::vector<SavePoint> save = {{3600, 1}, {300, 100}, {60, 10000}};
  bool rdbcompression = true;
  bool stop_writes_on_bgsave_error = true;
  bool skip_unsupported_types = false;
  bool appendonly = true;
  std::string appenddirname = "appendonlydir";
  std::string appendfilename = "appendonly.aof";
  SyncPolicy appendfsync = SyncPolicy::kEverySecond;
  int auto_aof_rewrite_percentage = 100;  // 0: never.
  std::size_t auto_aof_rewrite_min_size = 64 * kMebibyte;
  bool aof_load_truncated = true;

  std::optional<Address> replicaof;  // REPLICAOF keeps it up to date.
  std::string masteruser;            // Empty: the default user.
  std::string masterauth;            // Empty: no AUTH.
  bool replica_read_only = true;     // Always true.
  bool replica_serve_stale_data = true;
  int replica_priority = 100;
  bool replica_announced = true;
  std::string replica_announce_ip;  // Empty: as the primary sees it.
  int replica_announce_port = 0;    // 0: the port that it listens on.
  std::size_t repl_backlog_size = kMebibyte;
  int repl_diskless_sync_delay = 5;   // Seconds.
  int repl_ping_replica_period = 10;  // Seconds.
  int repl_timeout = 60;              // Seconds.
  int shutdown_timeout = 10;          // Seconds.
  int min_replicas_to_write = 0;
  int min_replicas_max_lag = 10;  // Seconds. 0: no replica is needed.

  bool cluster_enabled = false;
  std::vector<ClusterGroup> cluster_groups;
  std::vector<Address> cluster_sentinels;
  std::string cluster_sentinel_user;
  std::string cluster_sentinel_password;
  std::string cluster_announce_ip;  // Empty: an address of this machine.
  int cluster_announce_port = 0;    // 0: a port that it listens on.

  LogLevel loglevel = LogLevel::kNotice;
  std::string logfile;                           // Empty: standard output.
  std::int64_t slowlog_log_slower_than = 10000;  // Microseconds. Negative: off.
  int slowlog_max_len = 128;

  bool operator==(const Settings&) const = default;
};

}  // namespace footfall::config
