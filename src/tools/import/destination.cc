#include "tools/import/destination.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "data/calendar/terms.h"

namespace footfall::importer {
namespace {

std::optional<int> KeepIn(const remote::Reply& info, calendar::Resolution resolution) {
  const std::int64_t keep = ParseInteger(info.Field(KeepKeyOf(resolution))).value_or(0);
  return keep > 0 && keep <= calendar::kMaxKeepMinutes ? std::optional(static_cast<int>(keep))
                                                       : std::nullopt;
}

absl::Status CheckIdKey(const Options& options, const std::string& wanted) {
  const std::string given = options.id_key != nullptr ? options.id_key->fingerprint() : "";
  if (given == wanted) return absl::OkStatus();
  const std::string series = Quoted(options.series);
  if (given.empty()) {
    return Error(
        "{} passes its ids through the key with the fingerprint {}; give that key with "
        "--id-key-file",
        series, wanted);
  }
  if (wanted.empty()) {
    return Error(
        "{} has no id key; leave out --id-key-file, or import into a series whose policy has that "
        "id-key-file",
        series);
  }
  return Error("--id-key-file has another key than {}: its fingerprint is {}, not {}", series,
               given, wanted);
}

absl::Status CheckAgreement(const Options& options, const calendar::Policy& policy) {
  if (options.zone && *options.zone != policy.zone) {
    return Error(
        "the days of {} are in {}, not in --time-zone {}; for the zone that the files were written "
        "in, use --input-time-zone",
        Quoted(options.series), policy.zone.name(), options.zone->name());
  }
  if (options.has_high_precision && *options.has_high_precision != policy.has_high_precision) {
    return Error("{} has {} precision; leave out --precision, or change that with UV.POLICY SET",
                 Quoted(options.series), policy.has_high_precision ? "high" : "standard");
  }
  return CheckIdKey(options, policy.identity.key_fingerprint);
}

}  // namespace

bool IsPassingError(std::string_view error) {
  constexpr std::array kCodes = {"BUSY",    "CHANGED",    "CLUSTERDOWN", "IDENTITY",
                                 "LOADING", "MASTERDOWN", "MISCONF",     "NOREPLICAS",
                                 "OOM",     "READONLY",   "TRYAGAIN"};
  return std::ranges::count(kCodes, error.substr(0, error.find(' '))) > 0;
}

absl::Status Destination::LearnPolicy() {
  policy_ = {.zone = options_.zone.value_or(calendar::Zone()),
             .has_high_precision = options_.has_high_precision.value_or(false),
             .id_key = options_.id_key};
  if (options_.dry_run) return absl::OkStatus();
  if (options_.series.empty())
    return Error("give --series, or --dry-run to only count; see footfall import --help");
  absl::StatusOr<calendar::Policy> policy = AskForPolicy();
  if (!policy.ok()) return policy.status();
  Disconnect();
  FOOTFALL_RETURN_IF_ERROR(CheckAgreement(options_, *policy));
  policy_ = *std::move(policy);
  return absl::OkStatus();
}

absl::StatusOr<calendar::Policy> Destination::AskForPolicy() {
  const absl::StatusOr<remote::Reply> info = Ask({"UV.INFO", options_.series});
  if (!info.ok()) return info.status();
  const std::string_view name = info->Field("time-zone");
  if (name.empty())
    return Error("{} gave no time zone in its reply to UV.INFO", client_.endpoint().Name());
  const absl::StatusOr<calendar::Zone> zone = calendar::Zone::Load(name);
  if (!zone.ok()) return zone.status();
  return calendar::Policy{.zone = *zone,
                          .keep_hours = KeepIn(*info, calendar::Resolution::kHour),
                          .keep_minutes = KeepIn(*info, calendar::Resolution::kMinute),
                          .has_high_precision = info->Field("precision") == "high",
                          .identity = {std::string(info->Field("identity")),
                                       std::string(info->Field("id-key-fingerprint"))},
                          .id_key = options_.id_key};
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
    // UV.MERGE takes no terms, and a follower would otherwise never learn of new ones.
    if (options_.follow) {
      const absl::StatusOr<calendar::Policy> current = AskForPolicy();
      if (!current.ok()) return current.status();
      if (CalendarTerms(*current) != CalendarTerms(policy_))
        return absl::UnavailableError("the series' policy has changed");
    }
    command[0] = "UV.MERGE";
    arguments = {batch.EncodeVisitors()};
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
