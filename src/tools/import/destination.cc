#include "tools/import/destination.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/numbers.h"
#include "base/text.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::importer {
namespace {

std::optional<int> KeepIn(const remote::Reply& info, calendar::Resolution resolution) {
  const std::int64_t keep = ParseInteger(info.Field(KeepKeyOf(resolution))).value_or(0);
  return keep > 0 && keep <= calendar::kMaxKeepMinutes ? std::optional(static_cast<int>(keep))
                                                       : std::nullopt;
}

}  // namespace

bool IsPassingError(std::string_view error) {
  constexpr std::array kCodes = {"BUSY",    "CHANGED",    "CLUSTERDOWN", "LOADING",  "MASTERDOWN",
                                 "MISCONF", "NOREPLICAS", "OOM",         "READONLY", "TRYAGAIN"};
  return std::ranges::count(kCodes, error.substr(0, error.find(' '))) > 0;
}

absl::Status Destination::LearnPolicy() {
  policy_.zone = options_.zone.value_or(calendar::Zone());
  if (options_.dry_run) return absl::OkStatus();
  if (options_.series.empty())
    return Error("give --series, or --dry-run to only count; see footfall import --help");
  const absl::StatusOr<remote::Reply> info = Ask({"UV.INFO", options_.series});
  if (!info.ok()) return info.status();
  Disconnect();
  const std::string_view name = info->Field("time-zone");
  if (name.empty())
    return Error("{} gave no time zone in its reply to UV.INFO", client_.endpoint().Name());
  const absl::StatusOr<calendar::Zone> zone = calendar::Zone::Load(name);
  if (!zone.ok()) return zone.status();
  if (options_.zone && *options_.zone != *zone) {
    return Error(
        "the days of {} are in {}, not in --time-zone {}; for the zone that the files were written "
        "in, use --input-time-zone",
        Quoted(options_.series), zone->name(), options_.zone->name());
  }
  policy_ = {.zone = *zone,
             .keep_hours = KeepIn(*info, calendar::Resolution::kHour),
             .keep_minutes = KeepIn(*info, calendar::Resolution::kMinute)};
  return absl::OkStatus();
}

absl::StatusOr<Destination::Imported> Destination::AskAbout(calendar::Day day) {
  Imported imported;
  if (options_.dry_run || (options_.sends_only_totals() && !options_.replace)) return imported;
  const std::string label = Label(day);
  absl::StatusOr<remote::Reply> reply = Ask({"UV.IMPORTED", options_.series, label});
  // Reading since the last question may have taken longer than the server lets a client idle.
  if (absl::IsUnavailable(reply.status())) reply = Ask({"UV.IMPORTED", options_.series, label});
  if (!reply.ok()) return reply.status();

  imported.views = ParseInteger(reply->Field("views")).value_or(0);
  imported.has_visitors = reply->Field("has-visitors") == "1";
  std::string_view bytes = reply->Field("bookmarks");
  while (const auto each = rows::Bookmark::Take(bytes)) imported.bookmarks.push_back(*each);
  if (!bytes.empty())
    return Error("{} has bookmarks that this version cannot read", client_.endpoint().Name());
  return imported;
}

absl::StatusOr<std::string> Destination::Send(calendar::Day day, const Batch& batch) {
  const std::string label = Label(day);
  remote::Words command = {options_.replace ? "UV.REPLACE" : "UV.IMPORT", options_.series, label};
  std::vector<std::string> arguments;
  if (batch.lines() == 0) {
    command[0] = "UV.DEL";
  } else if (options_.sends_only_totals() && !options_.replace) {
    command[0] = "UV.MERGE";
    arguments = {hll::Encode(batch.visitors())};
  } else {
    arguments = batch.Arguments();
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  const absl::StatusOr<remote::Reply> reply = Call(command);
  if (!reply.ok()) return reply.status();
  if (reply->is_error) return reply->text;
  return reply->text == "OK" || batch.lines() == 0 ? "" : Quoted(reply->text);
}

absl::StatusOr<remote::Reply> Destination::Call(const remote::Words& command) {
  absl::StatusOr<remote::Reply> reply = client_.Call(command);
  if (!reply.ok()) return absl::UnavailableError(reply.status().message());
  return reply;
}

absl::StatusOr<remote::Reply> Destination::Ask(const remote::Words& command) {
  absl::StatusOr<remote::Reply> reply = Call(command);
  if (!reply.ok() || !reply->is_error) return reply;
  const std::string server = client_.endpoint().Name();
  if (reply->text.starts_with("ERR unknown command")) {
    return Error("{} does not know {}; an import needs a Footfall server of this version", server,
                 command[0]);
  }
  const std::string message = fmt::format("{} refused {}: {}", server, command[0], reply->text);
  return IsPassingError(reply->text) ? absl::UnavailableError(message) : Error("{}", message);
}

}  // namespace footfall::importer
