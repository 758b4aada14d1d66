#include "tools/import/import.h"

#include <map>

#include "base/text.h"
#include "sketch/hll/redis_bytes.h"
#include "tools/import/client.h"
#include "tools/import/inputs.h"
#include "tools/import/report.h"

namespace footfall::importer {
namespace {

absl::StatusOr<calendar::Zone> AskForZone(Client& client, const std::string& series) {
  const absl::StatusOr<remote::Reply> reply = client.Call({"UV.INFO", series});
  if (!reply.ok()) return reply.status();
  const std::string server = client.endpoint().Name();
  if (reply->text.starts_with("ERR unknown command")) {
    return Error("{} does not know UV.INFO; an import needs a Footfall server", server);
  }
  if (reply->is_error) return Error("{} refused UV.INFO: {}", server, reply->text);
  const std::string_view zone = reply->Field("time-zone");
  if (zone.empty()) return Error("{} gave no time zone in its reply to UV.INFO", server);
  return calendar::Zone::Load(zone);
}

absl::StatusOr<calendar::Zone> ChooseZone(const Options& options, Client& client) {
  if (options.dry_run) return options.zone.value_or(calendar::Zone());
  absl::StatusOr<calendar::Zone> zone = AskForZone(client, options.series);
  client.Disconnect();  // Reading may take longer than the server lets a client idle.
  if (!zone.ok() || !options.zone || *options.zone == *zone) return zone;
  return Error(
      "the days of {} are in {}, not in --time-zone {}; for the zone that the files were written "
      "in, use --input-time-zone",
      Quoted(options.series), zone->name(), options.zone->name());
}

absl::Status CheckAccount(const Account& account, double max_unreadable_percent) {
  if (100.0 * static_cast<double>(account.unreadable) >
      max_unreadable_percent * static_cast<double>(account.lines())) {
    return Error("{} of {} lines are unreadable, which is over the {}% of --max-unreadable",
                 account.unreadable, account.lines(), max_unreadable_percent);
  }
  if (account.lines() == 0) return Error("the input is empty, or has only headers");
  if (account.visits == 0) return Error("no line has both a visitor and a time");
  return absl::OkStatus();
}

// Notes in `results` what became of each day.
absl::Status SendDays(const Tally& tally, const std::string& series, Client& client,
                      std::map<calendar::Day, std::string>& results) {
  absl::Status broken;
  std::size_t refused = 0;
  for (const auto& [day, count] : tally.days()) {
    results[day] = "not sent";
    if (!broken.ok()) continue;
    const absl::StatusOr<remote::Reply> reply =
        client.Call({"UV.MERGE", series, calendar::Label(day), hll::Encode(count.sketch)});
    if (!reply.ok()) {
      broken = Error("{}; it is safe to run the import again", Message(reply.status()));
      results[day] = "no answer";
    } else if (reply->is_error || reply->text != "OK") {
      ++refused;
      results[day] = "refused: " + (reply->is_error ? reply->text : Quoted(reply->text));
    } else {
      results[day] = "merged";
    }
  }
  if (!broken.ok() || refused == 0) return broken;
  return absl::AbortedError(
      fmt::format("the server refused {} of {} days", refused, results.size()));
}

}  // namespace

absl::Status Import(const Options& options, std::ostream& out, std::ostream& notes) {
  Client client(options.server);
  const absl::StatusOr<calendar::Zone> zone = ChooseZone(options, client);
  if (!zone.ok()) return zone.status();

  Tally tally(options.verify);
  Scanner scanner(options.scan, *zone, tally);
  absl::Status status =
      ScanInputs(options.files, scanner, options.show_progress ? &notes : nullptr);
  if (status.ok()) {
    notes << DescribeScan(scanner.account(), *zone);
    status = CheckAccount(scanner.account(), options.max_unreadable_percent);
  }
  if (!status.ok()) {
    return Error("{}{}", Message(status), options.dry_run ? "" : "\nNothing was sent.");
  }

  std::map<calendar::Day, std::string> results;
  if (!options.dry_run) status = SendDays(tally, options.series, client, results);
  out << DayTable(tally, results) << std::flush;
  return status;
}

}  // namespace footfall::importer
