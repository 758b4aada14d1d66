#include "config/table.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace footfall::config {
namespace {

std::vector<Setting> MakeTable() {
  return {
      {"bind", Addresses(&Settings::bind),
       "Addresses to listen on. One that starts with a dash is skipped if it is unavailable."},
      {"port", Integer(&Settings::port, 0, 65535), "TCP port. 0 turns TCP off."},
      {"unixsocket", Path(&Settings::unixsocket, IfEmpty::kAccept),
       "Unix socket to listen on, if any."},
      {"unixsocketperm", FileMode(&Settings::unixsocketperm),
       "Permissions of the Unix socket. 0 leaves them to the umask."},
      {"tcp-backlog", Integer(&Settings::tcp_backlog, 0),
       "Connections that may wait to be accepted."},
      {"tcp-keepalive", Integer(&Settings::tcp_keepalive, 0),
       "Seconds of silence before a connection is probed. 0 turns probes off."},
      {"maxclients", Integer(&Settings::maxclients, 1), "Clients that may be connected at once."},
      {"threads", Integer(&Settings::threads, 0, 256),
       "Event-loop threads. 0 means one for each CPU that the process may use."},

      {"databases", Integer(&Settings::databases, 1, 16384), "Databases that SELECT can choose."},
      {"check-slots", Switch(&Settings::check_slots),
       "Answer CROSSSLOT, as a cluster would, when a command's keys are in different slots."},
      {"hll-sparse-max-bytes", Size(&Settings::hll_sparse_max_bytes, 0),
       "Size past which a sketch changes from Redis's sparse encoding to the dense one."},
      {"proto-max-bulk-len", Size(&Settings::proto_max_bulk_len, kMebibyte, 2 * kGibibyte),
       "Longest argument of a request, and longest string."},
      {"client-query-buffer-limit", Size(&Settings::client_query_buffer_limit, kMebibyte),
       "Unprocessed input at which a client is disconnected."},

      {"dir", Path(&Settings::dir, IfEmpty::kRefuse), "Data directory, created if it is missing."},
      {"dbfilename", FileName(&Settings::dbfilename), "The snapshot's name in the data directory."},
      {"save", SavePoints(&Settings::save),
       "Take a snapshot after so many seconds, if there were at least so many changes."},
      {"rdbcompression", Switch(&Settings::rdbcompression), "Compress strings in snapshots."},
      {"stop-writes-on-bgsave-error", Switch(&Settings::stop_writes_on_bgsave_error),
       "Refuse writes while there are save points and the last snapshot has failed."},
      {"skip-unsupported-types", Switch(&Settings::skip_unsupported_types),
       "Load the strings of a snapshot that also holds other types, instead of refusing it."},
      {"appendonly", AlwaysOff(&Settings::appendonly, "Footfall has no append-only log"),
       "Accepted so that a command line written for Redis works."},

      {"loglevel", Level(&Settings::loglevel), "The least important messages to log."},
      {"logfile", Path(&Settings::logfile, IfEmpty::kAccept),
       "File to log to. Empty means standard output."},
  };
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
  return field.parse(text, settings) ? absl::OkStatus() : Refuse(Quoted(text));
}

absl::Status Setting::Refuse(std::string_view shown) const {
  return Error("{} cannot be {}: expected {}", name, shown, field.expected);
}

std::span<const Setting> AllSettings() {
  static const std::vector<Setting> table = MakeTable();
  return table;
}

const Setting* FindSetting(std::string_view name) {
  for (const Setting& setting : AllSettings()) {
    if (EqualsIgnoringCase(setting.name, name)) return &setting;
  }
  return nullptr;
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
