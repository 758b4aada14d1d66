#include "tools/import/import.h"

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "tools/export/restore.h"
#include "tools/import/inputs.h"
#include "tools/import/new_lines.h"
#include "tools/import/peek.h"
#include "tools/import/report.h"
#include "tools/import/threaded_sink.h"
#include "tools/logs/decoding.h"

namespace footfall::importer {
namespace {

using Results = std::map<calendar::Day, std::string>;

void SpareDaysThatAreCutShort(NewLines& lines) {
  for (auto& [day, own] : lines.days()) {
    // A rotated log begins and ends in the middle of a day.
    const bool is_at_an_end =
        day == lines.days().begin()->first || day == lines.days().rbegin()->first;
    if (own.LacksLines()) {
      own.objection =
          "the series has lines of this day that these files lack; give all its files, or --force";
    } else if (is_at_an_end && own.MayLackVisits()) {
      own.objection =
          "the files may have only a part of this day; give --force if they have all of it";
    }
  }
}

// Notes in `results` what became of each day.
absl::Status SendDays(const Options& options, const Tally& tally, NewLines& lines,
                      Results& results) {
  absl::Status broken;
  std::size_t refused = 0;
  for (auto& [day, own] : lines.days()) {
    const std::int64_t count = own.unsent->lines();
    const std::int64_t all = tally.days().contains(day) ? tally.days().at(day).visits : 0;
    std::string& result = results[day];
    if (own.objection.empty() && count == 0 && !options.replace) {
      result = all == 0 ? "nothing counts" : "already counted";
      continue;
    }
    if (!broken.ok()) {
      result = "not sent";
      continue;
    }
    const absl::StatusOr<std::string> error =
        own.objection.empty() ? lines.Send(day) : own.objection;
    if (!error.ok()) {
      broken = Error("{}; it is safe to run the import again", Message(error.status()));
      result = "no answer";
    } else if (!error->empty()) {
      ++refused;
      result = "refused: " + *error;
    } else if (options.replace) {
      result = "replaced";
    } else {
      result = count == all ? "merged" : fmt::format("merged {} new", count);
    }
  }
  if (!broken.ok() || refused == 0) return broken;
  return absl::AbortedError(fmt::format("{} of {} days were refused", refused, results.size()));
}

// An import of logs, from when the series' policy is known.
class LogImport {
 public:
  LogImport(const Options& options, Destination& destination)
      : options_(options),
        destination_(destination),
        tally_(options.verify),
        lines_(options, destination, &tally_),
        scanner_(options.scan, destination.policy().zone) {}

  absl::Status Read(const std::string& name, std::unique_ptr<io::Source> bytes) {
    NewLines::File file(lines_);
    ThreadedSink sink(file);
    FOOTFALL_RETURN_IF_ERROR(scanner_.Scan(name, std::move(bytes), sink));
    FOOTFALL_RETURN_IF_ERROR(Annotate(sink.Finish(), name));
    return file.Commit();
  }

  absl::Status Check(std::ostream& notes) const {
    notes << DescribeScan(scanner_.account(), destination_.policy().zone);
    FOOTFALL_RETURN_IF_ERROR(CheckScan(scanner_, options_.max_unreadable_percent));
    return CheckSomethingCounts(scanner_.account());
  }

  absl::Status Send(std::ostream& out) {
    Results results;
    destination_.Disconnect();
    lines_.SpreadObjectionToFlags();
    if (options_.replace && !options_.force) SpareDaysThatAreCutShort(lines_);
    absl::Status status =
        options_.dry_run ? absl::OkStatus() : SendDays(options_, tally_, lines_, results);
    out << DayTable(tally_, results) << std::flush;
    return status;
  }

 private:
  const Options& options_;
  Destination& destination_;
  Tally tally_;
  NewLines lines_;
  Scanner scanner_;
};

absl::Status RestoreExport(const Options& options, std::unique_ptr<io::Source> bytes,
                           std::ostream& out) {
  if (options.replace) return Error("--replace is for logs; delete the period with UV.DEL first");
  const absl::StatusOr<std::unique_ptr<io::Source>> text = Decode(std::move(bytes));
  if (!text.ok()) return text.status();
  Client client(options.server);
  return RestoreSketches(
      **text, client,
      {.new_name = options.series,
       .key_fingerprint = options.id_key != nullptr ? options.id_key->fingerprint() : "",
       .dry_run = options.dry_run},
      out);
}

}  // namespace

absl::Status Import(const Options& options, std::ostream& out, std::ostream& notes) {
  constexpr std::size_t kTellingBytes = 64;
  Destination destination(options);
  std::optional<LogImport> logs;
  bool has_exports = false;
  absl::Status status = ForEachInput(
      options.files, options.show_progress ? &notes : nullptr,
      [&](const std::string& name, std::unique_ptr<io::Source> bytes) {
        const bool is_export = StartsLikeSketchExport(PeekAtText(bytes, kTellingBytes));
        if (is_export ? logs.has_value() : has_exports)
          return Error("{}: import logs and exported sketches in separate runs", name);
        has_exports = is_export;
        if (is_export) return Annotate(RestoreExport(options, std::move(bytes), out), name);
        if (!logs) {
          FOOTFALL_RETURN_IF_ERROR(destination.LearnPolicy());
          logs.emplace(options, destination);
        }
        return logs->Read(name, std::move(bytes));
      });
  if (!logs) return status;
  if (status.ok()) status = logs->Check(notes);
  if (status.ok()) return logs->Send(out);
  return Error("{}{}", Message(status), options.dry_run ? "" : "\nNothing was sent.");
}

}  // namespace footfall::importer
