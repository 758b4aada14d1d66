#include "tools/export/sketches.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "tools/export/output.h"
#include "tools/export/sketch_file.h"

namespace footfall::exporter {
namespace {

using DumpLines = std::vector<DumpLine>;

absl::StatusOr<DumpLines> DumpListed(importer::Client& client, const std::string& name,
                                     const remote::Reply& listing) {
  DumpLines lines;
  for (const remote::Reply& span : ListIn(listing, "spans")) {
    absl::StatusOr<remote::Reply> dump = Ask(client, {"UV.DUMP", name, span.text});
    if (!dump.ok()) return dump.status();
    lines.push_back({name, span.text, std::move(dump->text)});
  }
  if (const std::string_view record = listing.Field("record"); !record.empty())
    lines.push_back({name, std::string(kRecordOfDays), std::string(record)});
  return lines;
}

// A day that rolls up between two dumps would be in both, or in neither. That changes the listing,
// and the series is then read again.
absl::StatusOr<DumpLines> DumpSeries(importer::Client& client, const std::string& name,
                                     const std::string& period) {
  constexpr int kMostTries = 5;
  absl::StatusOr<remote::Reply> before = Ask(client, {"UV.SPANS", name, period});
  if (!before.ok()) return before.status();
  for (int tries = 0; tries < kMostTries; ++tries) {
    absl::StatusOr<DumpLines> lines = DumpListed(client, name, *before);
    if (!lines.ok()) return lines;
    absl::StatusOr<remote::Reply> after = Ask(client, {"UV.SPANS", name, period});
    if (!after.ok()) return after.status();
    if (before->Field("record") == after->Field("record") &&
        std::ranges::equal(ListIn(*before, "spans"), ListIn(*after, "spans"), {},
                           &remote::Reply::text, &remote::Reply::text))
      return lines;
    before = std::move(after);
  }
  return Error("its days kept changing while it was read; export it again");
}

absl::Status NoteExpiredDays(importer::Client& client, const std::string& name,
                             const std::string& period, std::ostream& notes) {
  const auto report = Ask(client, {"UV.REPORT", name, period});
  if (!report.ok()) return report.status();
  if (const auto days = ListIn(*report, "expired-days"); !days.empty()) {
    notes << fmt::format(
        "{}: the export lacks visitors of {} day{} in {}..{}, which have expired or are only in "
        "roll-ups that reach outside the period\n",
        Quoted(name), days.size(), days.size() == 1 ? "" : "s", days.front().text,
        days.back().text);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ExportSketches(importer::Client& client, const SeriesNames& names,
                            std::string_view period, std::ostream& out, std::ostream& notes) {
  FOOTFALL_RETURN_IF_ERROR(Write(out, Encode(FirstLine{names.size()})));
  LastLine last{0};
  for (const std::string& name : names) {
    const absl::StatusOr<Scope> scope = AskForScope(client, name, period);
    if (!scope.ok()) return Annotate(scope.status(), Quoted(name));
    const std::string days = Spelled(scope->period);
    const absl::StatusOr<DumpLines> lines = DumpSeries(client, name, days);
    if (!lines.ok()) return Annotate(lines.status(), Quoted(name));
    for (const DumpLine& line : *lines) FOOTFALL_RETURN_IF_ERROR(Write(out, Encode(line)));
    last.dump_count += lines->size();
    FOOTFALL_RETURN_IF_ERROR(NoteExpiredDays(client, name, days, notes));
  }
  return Write(out, Encode(last));
}

}  // namespace footfall::exporter
