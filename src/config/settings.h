// Every setting and its default. Each member has a row in table.cc, which gives its meaning and
// the values that it may take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace footfall::config {

inline constexpr std::size_t kKibibyte = 1024;
inline constexpr std::size_t kMebibyte = 1024 * kKibibyte;
inline constexpr std::size_t kGibibyte = 1024 * kMebibyte;

// Save once `seconds` have passed since the last save, if there were at least `changes` changes.
struct SavePoint {
  std::int64_t seconds;
  std::int64_t changes;

  bool operator==(const SavePoint&) const = default;
};

enum class LogLevel { kDebug, kVerbose, kNotice, kWarning, kNothing };

struct Settings {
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

  int databases = 16;
  bool check_slots = false;
  std::size_t hll_sparse_max_bytes = 3000;
  std::size_t proto_max_bulk_len = 512 * kMebibyte;
  std::size_t client_query_buffer_limit = kGibibyte;

  std::string dir = ".";
  std::string dbfilename = "dump.rdb";
  std::vector<SavePoint> save = {{3600, 1}, {300, 100}, {60, 10000}};
  bool rdbcompression = true;
  bool stop_writes_on_bgsave_error = true;
  bool skip_unsupported_types = false;
  bool appendonly = false;

  LogLevel loglevel = LogLevel::kNotice;
  std::string logfile;  // Empty: standard output.

  bool operator==(const Settings&) const = default;
};

}  // namespace footfall::config
