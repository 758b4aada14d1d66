#include "tools/import/scanner.h"

#include <algorithm>

#include "tools/import/day_finder.h"
#include "tools/import/decoding.h"
#include "tools/import/line_reader.h"
#include "tools/import/words.h"

namespace footfall::importer {
namespace {

// A copy of the first lines, from which the format is told.
struct Head {
  std::vector<std::string> texts;
  std::vector<Line> lines;  // Without their text.
};

Head ReadHead(LineReader& reader) {
  constexpr std::size_t kMaxLines = 100;
  Head head;
  for (std::size_t bytes = 0; head.lines.size() < kMaxLines && bytes < kMaxLineBytes;) {
    const std::optional<Line> line = reader.Next();
    if (!line) break;
    if (head.lines.empty() && !line->too_long && Trim(line->text).empty()) continue;
    bytes += head.texts.emplace_back(line->text).size();
    head.lines.push_back({.number = line->number, .too_long = line->too_long});
  }
  return head;
}

// What a server leaves of a log in which nothing happened.
bool IsEmptyLog(const Head& head) {
  return std::ranges::none_of(head.lines, &Line::too_long) &&
         std::ranges::all_of(head.texts, [](const std::string& text) {
           return Trim(text).empty() || text.starts_with('#');
         });
}

absl::Status TooLong() { return Error("the line is longer than the limit of 1 MiB"); }

std::string Joined(const std::vector<std::string>& names) {
  return ListNames(std::vector<std::string_view>(names.begin(), names.end()));
}

}  // namespace

// One file whose format is known.
class Scanner::File {
 public:
  File(Scanner& scanner, std::string_view name, Parser& parser)
      : scanner_(scanner), account_(scanner.account_), name_(name), parser_(parser) {}

  absl::Status Read(const Line& line) {
    if (record_lines_++ == 0) record_start_ = line.number;
    record_.Clear();
    const absl::StatusOr<Parsed> parsed =
        line.too_long ? TooLong() : parser_.Parse(line.text, record_);
    if (!parsed.ok()) return EndRecord(parsed.status());
    if (*parsed == Parsed::kUnfinished) return absl::OkStatus();
    return EndRecord(*parsed == Parsed::kRecord ? Count() : absl::OkStatus());
  }

  absl::Status Finish() {
    if (record_lines_ > 0) FOOTFALL_RETURN_IF_ERROR(EndRecord(Error("a quote is never closed")));
    FOOTFALL_RETURN_IF_ERROR(Annotate(parser_.Finish(), name_));
    if (!has_visits_ || !days_) return absl::OkStatus();
    const FieldNames names = parser_.field_names();
    std::string layout = fmt::format("{}, with visitor {} and time {}", parser_.format_name(),
                                     Joined(names.visitor), Joined(names.time));
    if (days_->assumed_zone()) layout += ", taken to be in " + days_->written_in().name();
    if (std::ranges::count(account_.layouts, layout) == 0) {
      account_.layouts.push_back(std::move(layout));
    }
    return absl::OkStatus();
  }

 private:
  calendar::Zone WrittenIn() const {
    return scanner_.options_.input_zone.value_or(parser_.writes_utc() ? calendar::Zone()
                                                                      : scanner_.zone_);
  }

  absl::Status Count() {
    if (!record_.has_visitor()) {
      ++account_.without_visitor;
      return absl::OkStatus();
    }
    if (!record_.visitor_fault().empty()) {
      return Error("the visitor {} {}", Quoted(record_.visitor()), record_.visitor_fault());
    }
    if (!days_) days_.emplace(scanner_.options_.date_format, scanner_.zone_, WrittenIn());
    const absl::StatusOr<calendar::Day> day = days_->Find(record_.time());
    if (!day.ok()) return day.status();
    FOOTFALL_RETURN_IF_ERROR(scanner_.tally_.Add(*day, record_.visitor()));
    ++account_.visits;
    has_visits_ = true;
    return absl::OkStatus();
  }

  // Every line of a bad record counts, or one stray quote could hide thousands.
  absl::Status EndRecord(const absl::Status& outcome) {
    constexpr std::size_t kMaxShown = 5;
    const std::int64_t lines = std::exchange(record_lines_, 0);
    if (outcome.ok()) return outcome;
    const auto located = [&] {
      return Annotate(outcome, fmt::format("{}:{}", name_, record_start_));
    };
    if (!absl::IsInvalidArgument(outcome)) return located();
    account_.unreadable += lines;
    if (account_.first_unreadable.size() < kMaxShown) {
      account_.first_unreadable.emplace_back(Message(located()));
    }
    return absl::OkStatus();
  }

  Scanner& scanner_;
  Account& account_;
  std::string_view name_;
  Parser& parser_;
  std::optional<DayFinder> days_;  // Made at the first record, when its zone is known.
  bool has_visits_ = false;

  Record record_;
  std::int64_t record_start_ = 0;
  std::int64_t record_lines_ = 0;
};

absl::Status Scanner::Scan(std::string_view name, std::unique_ptr<io::Source> bytes) {
  const absl::StatusOr<std::unique_ptr<io::Source>> text = Decode(std::move(bytes));
  if (!text.ok()) return Annotate(text.status(), name);
  LineReader reader(**text);
  Head head = ReadHead(reader);
  FOOTFALL_RETURN_IF_ERROR(Annotate(reader.status(), name));

  const absl::StatusOr<Detected> detected = Detect(head.texts, options_.format, options_.fields);
  if (!detected.ok()) {
    if (IsEmptyLog(head) && !reader.Next()) return Annotate(reader.status(), name);
    const bool too_long = std::ranges::any_of(head.lines, &Line::too_long);
    return Annotate(too_long ? TooLong() : detected.status(), name);
  }

  const auto titles = std::span(head.texts).first(detected->title_lines);
  account_.above_header +=
      std::ranges::count_if(titles, [](std::string_view line) { return !Trim(line).empty(); });
  File file(*this, name, *detected->parser);
  for (std::size_t i = detected->title_lines; i < head.lines.size(); ++i) {
    head.lines[i].text = head.texts[i];
    FOOTFALL_RETURN_IF_ERROR(file.Read(head.lines[i]));
  }
  while (const std::optional<Line> line = reader.Next()) FOOTFALL_RETURN_IF_ERROR(file.Read(*line));
  FOOTFALL_RETURN_IF_ERROR(Annotate(reader.status(), name));
  return file.Finish();
}

}  // namespace footfall::importer
