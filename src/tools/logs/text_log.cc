// Logs whose lines a LogFormat describes: the built-in ones, and the user's.
#include <algorithm>
#include <utility>
#include <vector>

#include "tools/logs/parser.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

// A line is the first of the starts that fits, and then the first of the ends. $word and $text
// stand for fields of no use.
struct BuiltInFormat {
  Format format;
  std::string_view name;
  std::span<const std::string_view> starts;
  std::span<const std::string_view> ends;
};

constexpr std::string_view kCommonStarts[] = {
    "$ip - $user [$time]",
    "$vhost $address - $user [$time]",
    "$address ($x_forwarded_for) - $user [$time]",
    "$address $vhost - $user [$time]",
    "$text $vhost $address - $user [$time]",  // After syslog's prefix.
    "$vhost $ip - $user [$time]",
    "$address [$time]",
    "$address $word $user [$time]",
    "$address $user [$time]",
    "$text $address [$time]",
    "$text $address $word $user [$time]",
    "$text $ip - $user [$time]",
};
constexpr std::string_view kCommonEnds[] = {
    R"("$request" $status $bytes "$referer" "$user_agent")",
    R"("$request" $status $bytes $word $word)",
    R"("$request" $status $bytes)",
    R"($word $word $word $status $bytes $text "$request")",  // HAProxy.
    R"($text "$request" $status $bytes "$referer" "$user_agent")",
    R"($text "$request" $status)",
    R"("$request" $status)",
    R"("$request")",
    R"($text "$request")",
};
constexpr std::string_view kAlbStarts[] = {
    "$word $time $elb $address $target $word $word $word $status $word $word $bytes",
    "$time $elb $address $target $word $word $word $status $word $word $bytes",  // Classic.
};
constexpr std::string_view kAlbEnds[] = {R"("$request" "$user_agent")"};
constexpr std::string_view kS3Starts[] = {"$word $bucket [$time] $ip $user $word $operation $word"};
constexpr std::string_view kS3Ends[] = {
    R"("$request" $status $word $bytes $word $word $word "$referer" "$user_agent")"};

// The stricter come first, since a load balancer's line could pass for a common one.
constexpr BuiltInFormat kBuiltInFormats[] = {
    {Format::kAlb, "AWS load balancer log", kAlbStarts, kAlbEnds},
    {Format::kS3, "Amazon S3 log", kS3Starts, kS3Ends},
    {Format::kCommon, "common or combined log", kCommonStarts, kCommonEnds},
};

// Splits lines into the values that a header names. Those after the format's are the extras.
class TextLog {
 public:
  explicit TextLog(std::span<const FormatPiece> format) {
    starts_.emplace_back(format, header_);
    AddExtras();
  }

  explicit TextLog(const BuiltInFormat& format) {
    for (const auto start : format.starts) starts_.emplace_back(*ParseLogFormat(start), header_);
    for (const auto end : format.ends) {
      ends_.emplace_back(*ParseLogFormat(fmt::format("'{}'", end)), header_);
    }
    AddExtras();
  }

  bool Fits(std::string_view line) const {
    std::vector<std::string_view> row(row_.size());
    return Match(line, row);
  }

  bool Split(std::string_view line) {
    std::ranges::fill(row_, std::string_view());
    if (!Match(line, row_)) return false;
    line = Trim(line);
    for (std::size_t i = row_.size() - kExtras; i < row_.size() && !line.empty(); ++i) {
      row_[i] = TakeLogValue(line);
    }
    return true;
  }

  std::vector<std::string_view> header() const { return {header_.begin(), header_.end()}; }
  std::span<const std::string_view> row() const { return row_; }

 private:
  static constexpr std::size_t kExtras = 9;

  bool Match(std::string_view& line, std::span<std::string_view> row) const {
    const auto take = [&](const LogFormat& format) { return format.Match(line, row); };
    if (std::ranges::none_of(starts_, take)) return false;
    line = Trim(line);
    return ends_.empty() || std::ranges::any_of(ends_, take);
  }

  void AddExtras() {
    for (std::size_t i = 1; i <= kExtras; ++i) header_.push_back(fmt::format("extra{}", i));
    row_.resize(header_.size());
  }

  std::vector<std::string> header_;
  std::vector<LogFormat> starts_;
  std::vector<LogFormat> ends_;
  std::vector<std::string_view> row_;
};

class TextLogParser final : public Parser {
 public:
  static absl::StatusOr<std::unique_ptr<Parser>> Make(std::string_view name, TextLog log,
                                                      const Schema& schema) {
    absl::StatusOr<Columns> columns = Columns::Find(log.header(), schema);
    if (!columns.ok()) return columns.status();
    return std::make_unique<TextLogParser>(name, std::move(log), *std::move(columns));
  }

  TextLogParser(std::string_view name, TextLog log, Columns columns)
      : name_(name), log_(std::move(log)), columns_(std::move(columns)) {}

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    line = Trim(line);
    if (line.empty() || line.starts_with('#')) return Parsed::kNothing;
    if (!log_.Split(line)) return Error("{} is not a line of the {}", Quoted(line), name_);
    columns_.Fill(log_.row(), record);
    return Parsed::kRecord;
  }

  std::string_view format_name() const override { return name_; }

 private:
  std::string_view name_;
  TextLog log_;
  Columns columns_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Parser>> MakeTextLogParser(Format format, const Schema& schema) {
  const BuiltInFormat& found = *std::ranges::find(kBuiltInFormats, format, &BuiltInFormat::format);
  return TextLogParser::Make(found.name, TextLog(found), schema);
}

absl::StatusOr<std::unique_ptr<Parser>> MakeTextLogParser(std::span<const FormatPiece> format,
                                                          const Schema& schema) {
  return TextLogParser::Make("log in --log-format", TextLog(format), schema);
}

Format TextLogFormatOf(std::string_view line) {
  if (line.starts_with('#') || line.find('"') == std::string_view::npos) return Format::kAny;
  static const std::vector<TextLog> logs(std::begin(kBuiltInFormats), std::end(kBuiltInFormats));
  for (std::size_t i = 0; i < logs.size(); ++i) {
    if (logs[i].Fits(line)) return kBuiltInFormats[i].format;
  }
  return Format::kAny;
}

}  // namespace footfall::importer
