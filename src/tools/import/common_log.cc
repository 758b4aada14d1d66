// The common log format, and its usual additions:
//
//   [vhost] ip ident user [time] "request" status bytes ["referer" "user-agent" [extra...]]
#include <array>
#include <optional>
#include <utility>

#include "tools/import/address.h"
#include "tools/import/parser.h"
#include "tools/import/words.h"

namespace footfall::importer {
namespace {

// Those before "request" are found from the time's bracket, and the rest follow it in order.
constexpr std::string_view kLogFields[] = {
    "vhost",  "ip",     "user",   "time",   "request", "status", "bytes",  "referer", "user-agent",
    "extra1", "extra2", "extra3", "extra4", "extra5",  "extra6", "extra7", "extra8",  "extra9"};
constexpr std::size_t kRequest = 4;
constexpr std::size_t kReferer = 7;
constexpr std::size_t kUserAgent = 8;

// nginx's packaged configuration logs X-Forwarded-For as the first extra field.
constexpr std::string_view kForwardedFor = "x-forwarded-for";
constexpr std::size_t kFirstExtra = 9;

struct LogLine {
  std::string_view vhost, ip, user, time, rest;
};

std::string_view TakeLastWord(std::string_view& text) {
  std::size_t start = text.size();
  while (start > 0 && text[start - 1] != ' ') --start;
  const std::string_view word = text.substr(start);
  while (start > 0 && text[start - 1] == ' ') --start;
  text = text.substr(0, start);
  return word;
}

// Consumes words from the end, up to and including one that `matches`. Empty if none does.
std::string_view TakeLastMatch(std::string_view& words, bool (*matches)(std::string_view)) {
  for (std::string_view earlier = words; !earlier.empty();) {
    if (const std::string_view word = TakeLastWord(earlier); matches(word)) {
      words = earlier;
      return word;
    }
  }
  return {};
}

// The words before the time are read from their end, since anything may come first: a virtual
// host, or syslog's prefix. Nearly always they end in "CLIENT - USER".
bool FindClient(const std::string_view all, LogLine& line) {
  std::string_view words = all;
  line.user = TakeLastWord(words);
  const bool is_usual = TakeLastWord(words) == "-";
  line.ip = TakeLastWord(words);
  if (!is_usual) {  // Fields are missing, or the user's name has spaces.
    words = all;
    line.ip = TakeLastMatch(words, StartsWithAddress);
    if (line.ip.empty()) return false;
    line.user = Trim(all.substr(words.size()));
    TakeLogValue(line.user);
    TakeLogValue(line.user);
  } else if (!StartsWithAddress(line.ip)) {
    // It is the client's name, or a virtual host after the client.
    if (!IsClientName(line.ip)) return false;
    const std::string_view address = TakeLastMatch(words, IsAddress);
    if (!address.empty()) line.ip = address;
  }
  while (words.ends_with(',')) line.ip = TakeLastWord(words);  // Proxies follow their client.
  line.vhost = TakeLastWord(words);
  return true;
}

std::optional<LogLine> SplitLogLine(std::string_view text) {
  constexpr std::size_t kShortestTime = sizeof "2026-11-07T10:00" - 1;
  for (std::size_t open = text.find('['); open != std::string_view::npos;
       open = text.find('[', open + 1)) {
    const std::string_view before = text.substr(0, open);
    if (!before.ends_with(' ') || open + 1 == text.size() || !IsDigit(text[open + 1])) continue;
    LogLine line{.rest = text.substr(open + 1)};
    line.time = TakeUntil(line.rest, ']');
    if (line.time.size() < kShortestTime) continue;
    // An error log has brackets too, but no request after them.
    if (line.rest.find('"') == std::string_view::npos) break;
    if (!FindClient(Trim(before), line)) break;
    return line;
  }
  return std::nullopt;
}

class CommonLogParser final : public Parser {
 public:
  CommonLogParser(Columns columns, bool reads_forwarded_for)
      : columns_(std::move(columns)),
        reads_user_agent_(columns_.InVisitor(kUserAgent)),
        reads_forwarded_for_(reads_forwarded_for) {}

  absl::StatusOr<Parsed> Parse(std::string_view text, Record& record) override {
    text = Trim(text);
    if (text.empty() || text.starts_with('#')) return Parsed::kNothing;
    const std::optional<LogLine> line = SplitLogLine(text);
    if (!line) return Error("{} is not in the common or combined log format", Quoted(text));

    row_[0] = line->vhost;
    row_[1] = line->ip;
    row_[2] = line->user;
    row_[3] = line->time;
    std::size_t size = kRequest;
    for (std::string_view rest = Trim(line->rest);
         size <= columns_.last_index() && !rest.empty();) {
      const bool is_quoted = rest.starts_with('"');
      row_[size] = TakeLogValue(rest);
      FOOTFALL_RETURN_IF_ERROR(CheckPlace(size++, is_quoted));
    }
    FOOTFALL_RETURN_IF_ERROR(columns_.Fill(std::span(row_).first(size), record));
    return Parsed::kRecord;
  }

  std::string_view format_name() const override { return "common or combined log"; }
  FieldNames field_names() const override { return columns_.names(); }

 private:
  // Fields are known only by their places, so in a custom format a name may be another field's.
  absl::Status CheckPlace(std::size_t index, bool is_quoted) const {
    const std::string_view value = row_[index];
    if (reads_user_agent_ && !is_quoted &&
        (index == kRequest || index == kReferer || index == kUserAgent)) {
      return Error("{} is where the combined format has its quoted {}", Quoted(value),
                   kLogFields[index]);
    }
    if (reads_forwarded_for_ && index == kFirstExtra && !value.empty() && value != "-" &&
        !StartsWithAddress(value)) {
      return Error("{} follows the user agent, and is not an address", Quoted(value));
    }
    return absl::OkStatus();
  }

  Columns columns_;
  bool reads_user_agent_;
  bool reads_forwarded_for_;
  std::array<std::string_view, std::size(kLogFields)> row_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Parser>> MakeCommonLogParser(const FieldNames& names) {
  auto header = std::to_array(kLogFields);
  for (const std::string& name : names.visitor) {
    if (EqualsIgnoringCase(name, kForwardedFor)) header[kFirstExtra] = kForwardedFor;
  }
  absl::StatusOr<Columns> columns = Columns::Find(header, names);
  if (!columns.ok()) return columns.status();
  return std::make_unique<CommonLogParser>(*std::move(columns),
                                           header[kFirstExtra] == kForwardedFor);
}

bool IsCommonLogLine(std::string_view line) {
  return !line.starts_with('#') && SplitLogLine(line).has_value();
}

}  // namespace footfall::importer
