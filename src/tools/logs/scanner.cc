#include "tools/logs/scanner.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "tools/logs/container_log.h"
#include "tools/logs/day_finder.h"
#include "tools/logs/decoding.h"
#include "tools/logs/detection.h"
#include "tools/logs/json_document.h"
#include "tools/logs/line_splitter.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

absl::Status TooLong() { return Error("the line is longer than the limit of 1 MiB"); }

}  // namespace

std::int64_t Account::lines() const {
  return std::accumulate(left_out.begin(), left_out.end(), visits + without_visitor + unreadable);
}

std::vector<std::pair<std::string, std::int64_t>> Account::LeftOut() const {
  std::vector<std::pair<std::string, std::int64_t>> reasons;
  for (std::size_t reason = 0; reason < left_out.size(); ++reason) {
    if (left_out[reason] > 0) reasons.emplace_back(Reason::kNames[reason], left_out[reason]);
  }
  return reasons;
}

// From the lines of a file whose format is known to its entries.
class Scanner::Records {
 public:
  Records(Scanner& scanner, std::string_view name, std::unique_ptr<Parser> parser, EntrySink& sink)
      : scanner_(scanner),
        selector_(scanner.selector_),
        account_(scanner.account_),
        name_(name),
        parser_(std::move(parser)),
        sink_(sink),
        record_(selector_.schema()),
        request_(scanner.options_) {}

  absl::Status Read(const Line& line) {
    if (record_lines_ > 0 && parser_->AbandonsRecordAt(line.text)) Reject(UnclosedQuote());
    if (record_lines_++ == 0) record_start_ = line.number;
    record_.Clear();
    const absl::StatusOr<Parsed> parsed =
        line.too_long ? TooLong() : parser_->Parse(line.text, record_);
    if (!parsed.ok()) return Fail(parsed.status(), line);

    if (*parsed == Parsed::kUnfinished || record_lines_ > 1) {
      if (record_lines_ == 1) record_text_.clear();
      record_text_.append(record_lines_ > 1 ? "\n" : "").append(line.raw);
    }
    if (*parsed == Parsed::kUnfinished) return absl::OkStatus();
    if (*parsed == Parsed::kRecord) FOOTFALL_RETURN_IF_ERROR(Deliver(line));
    record_lines_ = 0;
    return absl::OkStatus();
  }

  absl::Status Finish() {
    if (record_lines_ > 0) Reject(UnclosedQuote());
    return Annotate(parser_->Finish(), name_);
  }

 private:
  static absl::Status UnclosedQuote() { return Error("a quote is never closed"); }

  absl::Status Deliver(const Line& line) {
    request_.Read(record_);
    const std::string_view time = selector_.Time(record_);
    if (time.empty() && Visitor().value_or("?").empty()) {  // A message among a log's requests.
      ++account_.without_visitor;
      return absl::OkStatus();
    }
    DayFinder& days = Days();
    const absl::StatusOr<calendar::Day> day = days.Find(time);
    if (!day.ok()) return Fail(day.status(), line);

    Entry entry{record_lines_ > 1 ? record_text_ : line.raw, line.has_ending, *day,
                days.minute_ms()};
    if (const auto reason = selector_.ReasonToLeaveOut(record_, request_)) {
      ++account_.left_out[*reason];
    } else if (const absl::StatusOr<std::string_view> visitor = Visitor(); !visitor.ok()) {
      Reject(visitor.status());
    } else if (visitor->empty()) {
      ++account_.without_visitor;
    } else {
      Count(*visitor, entry);
    }
    if (!is_described_ && entry.counts) DescribeLayout();
    const absl::Status added = sink_.Add(entry);
    return added.ok() ? added : Located(added);
  }

  absl::StatusOr<std::string_view> Visitor() {
    return selector_.Visitor(record_, request_, parser_->omits_fields());
  }

  void Count(std::string_view visitor, Entry& entry) {
    entry.counts = true;
    entry.visitor = visitor;
    entry.labels = selector_.Labels(request_);
    ++account_.visits;
    if (scanner_.options_.fields.visitor.empty()) {
      scanner_.proxy_watch_.Add(visitor, record_[Slot::kAgent]);
    }
  }

  // The zone goes by the names of the fields, which may change within a file.
  DayFinder& Days() {
    const std::string_view time = selector_.TimeName(record_);
    const std::string_view peer = record_.name(Slot::kPeer);
    if (days_ && time == time_name_ && peer == peer_name_) return *days_;
    time_name_ = time;
    peer_name_ = peer;
    is_described_ = false;
    const bool in_utc = NamesImplyUtc(time, parser_->writes_utc() ? "c-ip" : peer);
    const ScanOptions& options = scanner_.options_;
    return days_.emplace(options.date_format, scanner_.zone_,
                         options.input_zone.value_or(in_utc ? calendar::Zone() : scanner_.zone_));
  }

  void DescribeLayout() {
    constexpr std::size_t kMaxLayouts = 20;
    is_described_ = true;
    std::string layout =
        fmt::format("{}, with {}", parser_->format_name(), selector_.DescribeFields(record_));
    if (days_->assumed_zone()) layout += ", taken to be in " + days_->written_in().name();
    if (account_.layouts.size() < kMaxLayouts &&
        std::ranges::count(account_.layouts, layout) == 0) {
      account_.layouts.push_back(std::move(layout));
    }
  }

  absl::Status Fail(const absl::Status& fault, const Line& line) {
    if (!absl::IsInvalidArgument(fault)) return Located(fault);
    if (line.from_stderr) {  // A container has the server's error log in the same file.
      account_.left_out[Reason::kStderr] += std::exchange(record_lines_, 0);
    } else {
      Reject(fault);
    }
    return absl::OkStatus();
  }

  // Every line of a bad record counts, or one stray quote could hide thousands.
  void Reject(const absl::Status& fault) {
    constexpr std::size_t kMaxShown = 5;
    account_.unreadable += std::exchange(record_lines_, 0);
    if (account_.first_unreadable.size() < kMaxShown) {
      account_.first_unreadable.emplace_back(Message(Located(fault)));
    }
  }

  absl::Status Located(const absl::Status& status) const {
    return Annotate(status, fmt::format("{}:{}", name_, record_start_));
  }

  Scanner& scanner_;
  Selector& selector_;
  Account& account_;
  std::string_view name_;
  std::unique_ptr<Parser> parser_;
  EntrySink& sink_;

  std::optional<DayFinder> days_;
  std::string time_name_;
  std::string peer_name_;
  bool is_described_ = false;

  Record record_;
  Request request_;
  std::int64_t record_start_ = 0;
  std::int64_t record_lines_ = 0;
  std::string record_text_;  // Only of a record that spans lines.
};

// From a file's text to its lines, which it holds until one shows the format.
class Scanner::File final : public GrowingFile {
 public:
  File(Scanner& scanner, std::string name, EntrySink& sink)
      : scanner_(scanner),
        name_(std::move(name)),
        sink_(sink),
        detector_(scanner.options_, scanner.selector_.schema()) {}

  // A piece may end anywhere.
  absl::Status Read(std::string_view whole_lines) override {
    return Split(document_.Feed(whole_lines));
  }

  absl::Status Finish() {
    FOOTFALL_RETURN_IF_ERROR(Split(document_.Finish()));
    FOOTFALL_RETURN_IF_ERROR(lines_.Finish([this](const Line& line) { return ReadLine(line); }));
    if (document_.is_open()) return Error("{}: the JSON array is cut short", name_);
    if (records_) return records_->Finish();
    // What a server leaves of a log in which nothing happened.
    const bool is_empty = std::ranges::all_of(head_, [](const HeldLine& held) {
      return !held.line.too_long && (Trim(held.text).empty() || held.text.starts_with('#'));
    });
    return is_empty ? absl::OkStatus() : Unrecognised();
  }

 private:
  struct HeldLine {
    Line line;  // Without its text.
    std::string raw;
    std::string text;
  };

  absl::Status Split(std::string_view text) {
    return lines_.Feed(text, [this](const Line& line) { return ReadLine(line); });
  }

  absl::Status ReadLine(Line line) {
    if (!container_.Unwrap(line)) return absl::OkStatus();
    return records_ ? records_->Read(line) : Detect(line);
  }

  absl::Status Detect(const Line& line) {
    constexpr std::size_t kMaxLines = 100;
    if (head_.empty() && !line.too_long && Trim(line.text).empty()) return absl::OkStatus();
    if (head_.size() == kMaxLines || head_bytes_ > kMaxLineBytes) return Unrecognised();
    head_.push_back({line, std::string(line.raw), std::string(line.text)});
    head_bytes_ += line.text.size();
    absl::StatusOr<Detected> detected = detector_.Try(line.text);
    if (!detected.ok()) return Annotate(detected.status(), name_);
    if (!detected->parser) return absl::OkStatus();

    records_.emplace(scanner_, name_, std::move(detected->parser), sink_);
    for (std::size_t i = 0; HeldLine & held : std::exchange(head_, {})) {
      held.line.raw = held.raw;
      held.line.text = held.text;
      if (i++ >= detected->title_lines) {
        FOOTFALL_RETURN_IF_ERROR(records_->Read(held.line));
      } else if (!Trim(held.text).empty()) {
        ++scanner_.account_.above_header;
      }
    }
    return absl::OkStatus();
  }

  absl::Status Unrecognised() const {
    const auto is_too_long = [](const HeldLine& held) { return held.line.too_long; };
    return Annotate(std::ranges::any_of(head_, is_too_long) ? TooLong() : detector_.Failure(),
                    name_);
  }

  Scanner& scanner_;
  std::string name_;
  EntrySink& sink_;
  JsonDocumentSplitter document_;
  LineSplitter lines_;
  ContainerLog container_;
  Detector detector_;
  std::vector<HeldLine> head_;
  std::size_t head_bytes_ = 0;
  std::optional<Records> records_;
};

absl::Status Scanner::Scan(std::string_view name, std::unique_ptr<io::Source> bytes,
                           EntrySink& sink) {
  constexpr std::size_t kReadBytes = 128 << 10;  // It stays in the CPU's cache while it is parsed.
  const absl::StatusOr<std::unique_ptr<io::Source>> text =
      Decode(std::move(bytes), options_.encoding);
  if (!text.ok()) return Annotate(text.status(), name);
  File file(*this, std::string(name), sink);
  std::string buffer(kReadBytes, '\0');
  while (true) {
    const absl::StatusOr<std::size_t> count = (*text)->Read(buffer);
    if (!count.ok()) return Annotate(count.status(), name);
    if (*count == 0) return file.Finish();
    FOOTFALL_RETURN_IF_ERROR(file.Read({buffer.data(), *count}));
  }
}

std::unique_ptr<GrowingFile> Scanner::Open(std::string name, EntrySink& sink) {
  return std::make_unique<File>(*this, std::move(name), sink);
}

}  // namespace footfall::importer
