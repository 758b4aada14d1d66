#include "tools/export/server.h"

#include <optional>
#include <utility>

namespace footfall::exporter {
namespace {

using importer::Client;

absl::Status ScanSeries(Client& client, const std::string& glob, bool is_cluster,
                        SeriesNames& names) {
  std::string cursor = "0";
  do {
    remote::Words command = {"UV.SERIES", cursor, "MATCH", glob, "COUNT", "1000"};
    if (is_cluster) command.emplace_back("CLUSTER");
    const auto reply = Ask(client, command);
    if (!reply.ok()) return reply.status();
    if (reply->elements.size() != 2) return UnexpectedReply(client, "UV.SERIES");
    cursor = reply->elements[0].text;
    for (const remote::Reply& name : reply->elements[1].elements) names.insert(name.text);
  } while (cursor != "0");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<remote::Reply> Ask(Client& client, const remote::Words& command) {
  absl::StatusOr<remote::Reply> reply = client.Call(command);
  if (!reply.ok() || !reply->is_error) return reply;
  return Error("{} refused {}: {}", client.endpoint().Name(), command.front(), reply->text);
}

absl::Status UnexpectedReply(const Client& client, std::string_view command) {
  return Error("{}: the reply to {} is not one that Footfall gives", client.endpoint().Name(),
               command);
}

std::span<const remote::Reply> ListIn(const remote::Reply& map, std::string_view name) {
  for (std::size_t i = 0; i + 1 < map.elements.size(); i += 2) {
    if (map.elements[i].text == name) return map.elements[i + 1].elements;
  }
  return {};
}

absl::StatusOr<SeriesNames> FindSeries(Client& client, const std::string& glob) {
  // A plain name needs no scan, and may be of a series whose days have all expired.
  if (glob.find_first_of("*?[\\") == std::string::npos) {
    const auto report = Ask(client, {"UV.REPORT", glob, "today"});
    if (!report.ok()) return report.status();
    return ListIn(*report, "unknown-series").empty() ? SeriesNames{glob} : SeriesNames{};
  }
  const auto hello = Ask(client, {"HELLO", "2"});
  if (!hello.ok()) return hello.status();
  SeriesNames names;
  FOOTFALL_RETURN_IF_ERROR(ScanSeries(client, glob, hello->Field("mode") == "cluster", names));
  return names;
}

absl::StatusOr<Scope> AskForScope(Client& client, std::string_view name, std::string_view period) {
  const auto info = Ask(client, {"UV.INFO", name});
  if (!info.ok()) return info.status();
  const auto today = calendar::ParseLabel(info->Field("today"), calendar::Unit::kDay);
  if (!today) return UnexpectedReply(client, "UV.INFO");
  const absl::StatusOr<series::Period> fixed = series::Period::Parse(period, *today);
  if (!fixed.ok()) return fixed.status();
  return Scope{*fixed, *today, info->Field("precision") == "high"};
}

std::string Spelled(const series::Period& period) {
  if (period.is_all_time()) return "all";
  return (period.is_from_start ? "all" : Label(period.days.first)) + ".." + Label(period.days.last);
}

}  // namespace footfall::exporter
