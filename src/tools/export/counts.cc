#include "tools/export/counts.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/numbers.h"
#include "base/text.h"
#include "sketch/rows/visit.h"
#include "tools/export/output.h"

namespace footfall::exporter {
namespace {

// A step of UV.TREND or a line of UV.BREAKDOWN. It refers to the reply.
struct Count {
  static std::optional<Count> In(const remote::Reply& line) {
    if (line.elements.size() != 4) return std::nullopt;
    return Count{line.elements[0].text, ParseInteger(line.elements[1].text),
                 ParseInteger(line.elements[2].text), line.elements[3].text};
  }

  std::string_view name;
  std::optional<std::int64_t> visitors;
  std::optional<std::int64_t> views;
  std::string_view status;
};

std::string_view WordFor(calendar::Unit step) {
  if (step == calendar::Unit::kDay) return "DAY";
  return step == calendar::Unit::kWeek ? "WEEK" : "MONTH";
}

class CountWriter {
 public:
  CountWriter(importer::Client& client, const Options& options, std::ostream& out)
      : client_(client),
        options_(options),
        out_(out),
        table_{options.format, !options.dimension.empty()} {}

  absl::Status WriteHeader() { return Write(out_, table_.Header()); }

  absl::Status WriteSeries(std::string_view name) {
    calendar::Day today;
    absl::StatusOr<series::Period> period = FixPeriod(client_, name, options_.period, today);
    if (!period.ok()) return period.status();
    if (period->is_all_time()) period->days.last = today;
    const auto trend = Ask(client_, {"UV.TREND", name, Spelled(*period), WordFor(options_.step)});
    if (!trend.ok()) return trend.status();

    for (const remote::Reply& line : trend->elements) {
      const std::optional<Count> step = Count::In(line);
      const auto start = step ? calendar::ParseLabel(step->name, options_.step) : std::nullopt;
      if (!step || !start) return UnexpectedReply(client_, "UV.TREND");
      const Row total{name, step->name, std::nullopt, step->visitors, step->views, step->status};
      const calendar::Days whole = Around(*start, options_.step);
      const calendar::Days days{std::max(whole.first, period->days.first),
                                std::min(whole.last, period->days.last)};
      FOOTFALL_RETURN_IF_ERROR(table_.has_values && total.visitors ? WriteValues(total, days)
                                                                   : WriteRow(total));
    }
    return absl::OkStatus();
  }

  bool has_seen_a_value() const { return has_seen_a_value_; }

 private:
  absl::Status WriteRow(const Row& row) { return Write(out_, table_.Line(row)); }

  absl::Status WriteValues(const Row& total, calendar::Days days) {
    const auto reply = client_.Call(
        {"UV.BREAKDOWN", total.series, Spelled({days}), options_.dimension, "LIMIT", "0"});
    if (!reply.ok()) return reply.status();
    const bool has_no_rows =
        reply->text.starts_with("INCOMPLETE ") || reply->text.starts_with("EXPIRED ");
    if (reply->is_error && !has_no_rows)
      return Error("{} refused UV.BREAKDOWN: {}", client_.endpoint().Name(), reply->text);
    // The step had visitors, so it must not look as if there had been nobody.
    if (reply->elements.empty())
      return WriteRow({.series = total.series, .period = total.period, .status = "partial"});

    for (const remote::Reply& line : reply->elements) {
      const std::optional<Count> value = Count::In(line);
      if (!value) return UnexpectedReply(client_, "UV.BREAKDOWN");
      has_seen_a_value_ |= value->name != rows::kNone;
      FOOTFALL_RETURN_IF_ERROR(
          WriteRow({total.series, total.period, value->name, value->visitors, value->views,
                    total.status == "ok" ? value->status : total.status}));
    }
    return absl::OkStatus();
  }

  importer::Client& client_;
  const Options& options_;
  std::ostream& out_;
  const Table table_;
  bool has_seen_a_value_ = false;
};

}  // namespace

absl::Status ExportCounts(importer::Client& client, const SeriesNames& names,
                          const Options& options, std::ostream& out, std::ostream& notes) {
  CountWriter writer(client, options, out);
  FOOTFALL_RETURN_IF_ERROR(writer.WriteHeader());
  for (const std::string& name : names)
    FOOTFALL_RETURN_IF_ERROR(Annotate(writer.WriteSeries(name), Quoted(name)));
  if (!options.dimension.empty() && !writer.has_seen_a_value()) {
    notes << fmt::format("No visit in this export has the dimension {}; see UV.DIMENSIONS\n",
                         Quoted(options.dimension));
  }
  return absl::OkStatus();
}

}  // namespace footfall::exporter
