// The W3C extended log format. "#Fields:" names the columns, and may come again with others. IIS
// puts spaces between values, and CloudFront tabs.
#include <optional>
#include <utility>
#include <vector>

#include "data/calendar/time_of_day.h"
#include "tools/logs/parser.h"
#include "tools/logs/timestamp.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

constexpr std::string_view kFieldsDirective = "#Fields:";

class W3cParser final : public Parser {
 public:
  W3cParser(const ScanOptions& options, const Schema& schema)
      : schema_(schema), obeys_offset_(!options.input_zone) {}

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    const std::string_view trimmed = Trim(line);
    if (trimmed.starts_with('#')) FOOTFALL_RETURN_IF_ERROR(ReadDirective(trimmed));
    if (trimmed.empty() || trimmed.starts_with('#')) return Parsed::kNothing;
    if (!columns_) return Error("no {} line has named the columns yet", kFieldsDirective);

    Split(trimmed, /*obey_quotes=*/true);
    if (row_.size() != width_) Split(trimmed, /*obey_quotes=*/false);
    if (row_.size() != width_) {
      return Error("{} does not have the {} values that {} names", Quoted(line), width_,
                   kFieldsDirective);
    }
    columns_->Fill(row_, record);
    if (!record.has(Slot::kDate)) AddDate(record);
    record.set_offset(offset_);
    return Parsed::kRecord;
  }

  std::string_view format_name() const override { return "W3C log"; }
  bool writes_utc() const override { return true; }

 private:
  void Split(std::string_view line, bool obey_quotes) {
    const char separator = line.find('\t') == std::string_view::npos ? ' ' : '\t';
    row_.clear();
    while (!line.empty()) {
      if (separator == ' ' && obey_quotes) {
        row_.push_back(TakeLogValue(line));
        continue;
      }
      std::string_view value = TakeUntil(line, separator);
      if (value.size() >= 2 && value.ends_with('"') && Take(value, '"')) value.remove_suffix(1);
      row_.push_back(value);
    }
  }

  absl::Status ReadDirective(std::string_view line) {
    if (TakeWord(line, kFieldsDirective)) return ReadHeader(Trim(line));
    if (TakeWord(line, "#Date:") || TakeWord(line, "#Start-Date:")) {
      const absl::StatusOr<Timestamp> start = ParseTimestamp(Trim(line), "");
      latest_ = start.ok() ? std::optional(*start) : std::nullopt;
      if (latest_) date_ = calendar::Label(latest_->date);
    } else if (TakeWord(line, "#GMT-Offset:") && obeys_offset_) {
      line = Trim(line);
      offset_ = (CountLeadingDigits(line) > 0 ? "+" : "") + std::string(line);
      std::string_view rest = offset_;
      if (!calendar::TakeUtcOffset(rest, calendar::Strictness::kLenient) || !rest.empty()) {
        return Fatal(Error("#GMT-Offset {} is not an offset such as -0800; give --input-time-zone",
                           Quoted(line)));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadHeader(std::string_view header) {
    Split(header, /*obey_quotes=*/false);
    std::erase(row_, "");
    absl::StatusOr<Columns> columns = Columns::Find(row_, schema_);
    if (!columns.ok()) return Fatal(columns.status());
    columns_ = *std::move(columns);
    width_ = row_.size();
    return absl::OkStatus();
  }

  // Lines with only a time of day start on the day of #Date. A clock that falls far back has passed
  // midnight, and one that falls a little is of a request that was logged late.
  void AddDate(Record& record) {
    constexpr std::int64_t kHour = 3600;
    std::string_view time = record[Slot::kTime];
    const auto clock = calendar::TakeTimeOfDay(time, calendar::Strictness::kLenient);
    if (!latest_ || !clock) return;
    const std::int64_t step = clock->seconds - latest_->second_of_day.value_or(0);
    const int days = step < -2 * kHour ? 1 : step > 24 * kHour - 300 && has_turned_ ? -1 : 0;
    if (days != 0) {
      latest_->date = latest_->date + days;
      date_ = calendar::Label(latest_->date);
      has_turned_ = days > 0;
    }
    latest_->second_of_day = clock->seconds;
    record.Set(Slot::kDate, "#Date", date_);
  }

  const Schema& schema_;
  bool obeys_offset_;
  std::optional<Columns> columns_;
  std::size_t width_ = 0;
  std::vector<std::string_view> row_;

  std::string offset_;
  std::optional<Timestamp> latest_;  // Of #Date, or of a line since.
  std::string date_;                 // Its day.
  bool has_turned_ = false;
};

}  // namespace

std::unique_ptr<Parser> MakeW3cParser(const ScanOptions& options, const Schema& schema) {
  return std::make_unique<W3cParser>(options, schema);
}

bool IsW3cHeader(std::string_view line) { return TakeWord(line, kFieldsDirective); }

}  // namespace footfall::importer
