#include "tools/export/counts.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "base/numbers.h"
#include "base/text.h"
#include "sketch/fine/sketch.h"
#include "sketch/rows/visit.h"
#include "tools/export/output.h"

namespace footfall::exporter {
namespace {

// Only more visitors than a list holds are estimated at high precision, and never as so few.
constexpr std::uint64_t kSurelyListed = fine::kMaxListed * 9 / 10;

// With the bounds of standard precision. They are true at high precision too, only wider.
std::optional<fine::Cardinality> EstimateIn(std::string_view text) {
  const std::int64_t number = ParseInteger(text).value_or(-1);
  if (number < 0) return std::nullopt;
  const auto count = static_cast<std::uint64_t>(number);
  return fine::Cardinality{count, hll::BoundsOf(count)};
}

// A step of UV.TREND or a line of UV.BREAKDOWN. It refers to the reply.
struct Count {
  static std::optional<Count> In(const remote::Reply& line) {
    if (line.elements.size() != 4) return std::nullopt;
    return Count{line.elements[0].text, EstimateIn(line.elements[1].text),
                 ParseInteger(line.elements[2].text), line.elements[3].text};
  }

  std::string_view name;
  std::optional<fine::Cardinality> visitors;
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
    absl::StatusOr<Scope> scope = AskForScope(client_, name, options_.period);
    if (!scope.ok()) return scope.status();
    series::Period& period = scope->period;
    if (period.is_all_time()) period.days.last = scope->today;
    has_high_precision_ = scope->has_high_precision;
    const auto trend = Ask(client_, {"UV.TREND", name, Spelled(period), WordFor(options_.step)});
    if (!trend.ok()) return trend.status();

    for (const remote::Reply& line : trend->elements) {
      const std::optional<Count> step = Count::In(line);
      const auto start = step ? calendar::ParseLabel(step->name, options_.step) : std::nullopt;
      if (!step || !start) return UnexpectedReply(client_, "UV.TREND");
      const Row total{name, step->name, std::nullopt, step->visitors, step->views, step->status};
      const calendar::Days whole = Around(*start, options_.step);
      const calendar::Days days{std::max(whole.first, period.days.first),
                                std::min(whole.last, period.days.last)};
      FOOTFALL_RETURN_IF_ERROR(table_.has_values && total.visitors ? WriteValues(total, days)
                                                                   : WriteTotal(total, days));
    }
    return absl::OkStatus();
  }

  bool has_seen_a_value() const { return has_seen_a_value_; }

 private:
  absl::Status WriteRow(const Row& row) { return Write(out_, table_.Line(row)); }

  // Only UV.REPORT can tell the bounds at high precision. Visits may have come meanwhile, so the
  // row takes all its numbers from there.
  absl::Status Refine(Row& row, calendar::Days days) {
    const std::string period = Spelled({days});
    remote::Words command = {"UV.REPORT", row.series, period};
    if (row.value) command.insert(command.end(), {"WHERE", options_.dimension, *row.value});
    const auto report = Ask(client_, command);
    if (!report.ok()) return report.status();
    std::optional<fine::Cardinality> visitors = EstimateIn(report->Field("visitors"));
    if (!visitors) return absl::OkStatus();
    if (const auto low = ParseInteger(report->Field("low"))) visitors->bounds.low = *low;
    if (const auto high = ParseInteger(report->Field("high"))) visitors->bounds.high = *high;
    visitors->is_exact = report->Field("exact") == "1";
    row.visitors = visitors;
    row.views = ParseInteger(report->Field("views"));
    return absl::OkStatus();
  }

  absl::Status WriteTotal(Row total, calendar::Days days) {
    if (has_high_precision_ && total.visitors) FOOTFALL_RETURN_IF_ERROR(Refine(total, days));
    return WriteRow(total);
  }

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

    // A step's small values are all exact or all estimates, so one question settles them all.
    std::optional<bool> small_ones_are_exact;
    for (const remote::Reply& line : reply->elements) {
      const std::optional<Count> value = Count::In(line);
      if (!value) return UnexpectedReply(client_, "UV.BREAKDOWN");
      has_seen_a_value_ |= value->name != rows::kNone;
      Row row{total.series,    total.period, value->name,
              value->visitors, value->views, total.status == "ok" ? value->status : total.status};
      if (has_high_precision_ && value->visitors && value->status == "ok") {
        const std::uint64_t count = value->visitors->count;
        if (count > kSurelyListed || !small_ones_are_exact) {
          FOOTFALL_RETURN_IF_ERROR(Refine(row, days));
          if (count <= kSurelyListed) small_ones_are_exact = row.visitors && row.visitors->is_exact;
        } else if (*small_ones_are_exact) {
          row.visitors = fine::Cardinality::Exactly(count);
        }
      }
      FOOTFALL_RETURN_IF_ERROR(WriteRow(row));
    }
    return absl::OkStatus();
  }

  importer::Client& client_;
  const Options& options_;
  std::ostream& out_;
  const Table table_;
  bool has_high_precision_ = false;  // Of the series that is being written.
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
