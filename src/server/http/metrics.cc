// Prometheus's text format, from INFO.
#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include "base/version.h"
#include "server/http/routes.h"

namespace footfall::http {
namespace {

// A name that ends in "_total" is a counter's.
struct Metric {
  std::string_view field;
  std::string_view name;
  std::string_view help;
};

// clang-format off
constexpr Metric kProcessMetrics[] = {
    {"uptime_in_seconds", "uptime_seconds", "Time since the start."},
    {"connected_clients", "clients", "Connected clients."},
    {"total_connections_received", "connections_total", "Connections accepted."},
    {"rejected_connections", "rejected_connections_total", "Connections turned away."},
    {"evicted_clients", "evicted_clients_total", "Clients closed for maxmemory-clients."},
    {"total_net_input_bytes", "received_bytes_total", "Bytes read from clients."},
    {"total_net_output_bytes", "sent_bytes_total", "Bytes written to clients."},
    {"used_memory", "memory_used_bytes", "Memory for keys, scripts and buffers."},
    {"used_memory_rss", "memory_resident_bytes", "Memory that the process holds."},
    {"maxmemory", "memory_limit_bytes", "The setting maxmemory, or 0."},
};

constexpr Metric kDataMetrics[] = {
    {"sketches", "sketches", "Keys that hold a sketch."},
    {"dense_sketches", "dense_sketches", "Sketches in the dense encoding."},
    {"sketches_without_ttl", "sketches_without_ttl", "Sketches that never expire."},
    {"late_events", "late_events_total", "Writes for a day that is no longer kept."},
    {"future_events", "future_events_total", "Writes refused with FUTURE."},
    {"expired_keys", "expired_keys_total", "Keys removed at their deadline."},
    {"evicted_keys", "evicted_keys_total", "Keys removed for maxmemory."},
    {"rdb_changes_since_last_save", "unsaved_changes", "Changes since the last snapshot."},
    {"rdb_last_save_time", "last_save_timestamp_seconds", "When the last snapshot was saved."},
    {"rdb_last_bgsave_status", "save_ok", "Whether the last background save succeeded."},
    {"aof_enabled", "log_enabled", "Whether the append-only log is on."},
    {"aof_last_write_status", "log_ok", "Whether the log can be written."},
    {"aof_current_size", "log_bytes", "Size of the log."},
    {"role", "primary", "Whether this server is a primary."},
    {"connected_slaves", "replicas", "Connected replicas."},
    {"master_link_status", "primary_link_up", "On a replica, whether its link is up."},
    {"master_repl_offset", "replication_offset_bytes", "Place in the replication stream."},
};
// clang-format on

// Those of the fields that start with `field`, labelled with the rest of that name.
struct LabelledMetric {
  Metric metric;
  std::string_view label;
  std::string_view part;
  double scale = 1;
};

constexpr LabelledMetric kKeysMetric = {{"db", "keys", "Keys."}, "db", "keys"};

constexpr LabelledMetric kCommandMetrics[] = {
    {{"cmdstat_", "commands_total", "Commands run."}, "command", "calls"},
    {{"cmdstat_", "command_seconds_total", "Time spent in commands."}, "command", "usec", 1e-6},
    {{"errorstat_", "errors_total", "Error replies."}, "code", "count"},
};

constexpr Metric kLoadingMetric = {"", "loading", "Whether the data is still being loaded."};
constexpr Metric kFencedMetric = {
    "sentinel_fence", "fenced",
    "Whether writes are refused, as Sentinel may have another primary."};
constexpr Metric kEnoughReplicasMetric = {"min_slaves_good_slaves", "enough_replicas",
                                          "On a primary, whether min-replicas-to-write is met."};
constexpr Metric kVisitorsMetric = {"", "visitors", "Distinct visitors of a series."};

std::string LabelPair(std::string_view name, std::string_view bytes) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : AsUtf8(bytes)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

class Exposition {
 public:
  // A metric's samples must come one after another.
  void Add(const Metric& metric, double value, const std::string& labels = "") {
    if (std::exchange(last_name_, metric.name) != metric.name) {
      text_ += fmt::format("# HELP footfall_{0} {1}\n# TYPE footfall_{0} {2}\n", metric.name,
                           metric.help, metric.name.ends_with("_total") ? "counter" : "gauge");
    }
    text_ += fmt::format("footfall_{}{} {}\n", metric.name,
                         labels.empty() ? "" : '{' + labels + '}', value);
  }

  Response ToResponse() const {
    return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = text_};
  }

 private:
  std::string text_;
  std::string_view last_name_;
};

// A state is 1 if it is the good one.
double SampleOf(const resp::InfoValue& value) {
  if (const auto* state = std::get_if<std::string>(&value)) {
    return *state == "ok" || *state == "up" || *state == "master" ? 1 : 0;
  }
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*count);
  return static_cast<double>(std::get<std::int64_t>(value));
}

const resp::InfoValue* FindValue(const resp::InfoFields& info, std::string_view name) {
  const auto field = std::ranges::find(info.all(), name, &resp::InfoField::name);
  return field == info.all().end() ? nullptr : &field->value;
}

void AddPlain(const Metric& metric, const resp::InfoFields& info, Exposition& out) {
  if (const auto* value = FindValue(info, metric.field)) out.Add(metric, SampleOf(*value));
}

void AddLabelled(const LabelledMetric& labelled, const resp::InfoFields& info, Exposition& out) {
  const auto& [metric, label, part, scale] = labelled;
  for (const resp::InfoField& field : info.all()) {
    if (!field.name.starts_with(metric.field)) continue;
    for (const auto& [name, value] : field.parts) {
      if (name != part) continue;
      out.Add(metric, scale * SampleOf(value),
              LabelPair(label, field.name.substr(metric.field.size())));
    }
  }
}

// What keeps a primary from taking writes.
void AddWriteGuards(const resp::InfoFields& info, const config::Settings& settings,
                    Exposition& out) {
  const resp::InfoValue* role = FindValue(info, "role");
  if (role == nullptr || SampleOf(*role) == 0) return;
  if (const auto* fence = FindValue(info, kFencedMetric.field)) {
    out.Add(kFencedMetric, std::get<std::string>(*fence) == "none" ? 0 : 1);
  }
  const resp::InfoValue* good = FindValue(info, kEnoughReplicasMetric.field);
  const bool enough = good == nullptr || SampleOf(*good) >= settings.min_replicas_to_write;
  out.Add(kEnoughReplicasMetric, enough ? 1 : 0);
}

}  // namespace

Outcome GetMetrics(LocalClient& client, const Request& request) {
  const bool loading = client.is_server_loading();  // Before INFO, during which a load may end.
  const absl::StatusOr<resp::InfoFields> info = client.Info();
  if (!info.ok()) return info.status();
  Exposition out;
  out.Add({"", "build_info", "The version, as a label."}, 1, LabelPair("version", Version()));
  out.Add(kLoadingMetric, loading ? 1 : 0);
  for (const Metric& metric : kProcessMetrics) AddPlain(metric, *info, out);
  for (const LabelledMetric& metric : kCommandMetrics) AddLabelled(metric, *info, out);
  // The rest would pass a part of the data off as the whole.
  if (loading) return out.ToResponse();

  for (const Metric& metric : kDataMetrics) AddPlain(metric, *info, out);
  AddLabelled(kKeysMetric, *info, out);
  AddWriteGuards(*info, client.settings(), out);

  // Only the series that are asked for, as there may be millions. Each node is scraped, and
  // must not repeat the others' series or wait for them.
  client.KeepToThisNode();
  std::set<std::string> given;
  for (const std::string_view series : request.Parameters("series")) {
    if (!given.insert(AsUtf8(series)).second) continue;
    for (const std::string_view period : {"today", "yesterday", "this-week", "this-month"}) {
      const absl::StatusOr<Json> count = client.Call({"UV.COUNT", series, period});
      // Only a fault in the request is worth losing the other metrics for.
      const std::string_view error = Message(count.status());
      if (error.starts_with("ERR") || error.starts_with("NOPERM")) return count.status();
      if (!count.ok() || count->is_null()) continue;
      out.Add(kVisitorsMetric, count->get<double>(),
              fmt::format("{},{},{}", LabelPair("db", request.Parameter("db", "0")),
                          LabelPair("series", series), LabelPair("period", period)));
    }
  }
  return out.ToResponse();
}

}  // namespace footfall::http
