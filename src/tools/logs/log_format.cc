#include "tools/logs/log_format.h"

#include <algorithm>
#include <utility>

#include "tools/logs/address.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

// Most values and all separators are so short that memchr and memcmp cost more than they save.
std::size_t FindNear(std::string_view text, char wanted, std::size_t at) {
  while (at < text.size() && text[at] != wanted) ++at;
  return at < text.size() ? at : std::string_view::npos;
}

bool HasAt(std::string_view text, std::size_t at, std::string_view wanted) {
  if (text.size() - at < wanted.size()) return false;
  for (const char c : wanted) {
    if (text[at++] != c) return false;
  }
  return true;
}

}  // namespace

LogFormat::Shape LogFormat::ShapeOf(std::string_view name) {
  constexpr std::pair<std::string_view, Shape> kShapes[] = {
      {"ip", Shape::kClient},  {"remote_addr", Shape::kClient}, {"address", Shape::kAddress},
      {"time", Shape::kTime},  {"time_local", Shape::kTime},    {"time_iso8601", Shape::kTime},
      {"msec", Shape::kTime},  {"status", Shape::kStatus},      {"word", Shape::kWord},
      {"bytes", Shape::kWord}, {"vhost", Shape::kWord},         {"body_bytes_sent", Shape::kWord},
      {"host", Shape::kWord},  {"request_method", Shape::kWord}};
  for (const auto& [known, shape] : kShapes) {
    if (name == known) return shape;
  }
  return Shape::kText;
}

LogFormat::LogFormat(std::span<const FormatPiece> pieces, std::vector<std::string>& header)
    : start_(pieces.front().text) {
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const FormatPiece& piece = pieces[i];
    // $address is an $ip that cannot be a host's name.
    const std::string name = piece.name == "address" ? "ip" : piece.name;
    const std::size_t index = std::ranges::find(header, name) - header.begin();
    if (index == header.size()) header.push_back(name);
    const bool is_quoted = pieces[i - 1].text.ends_with('"') && piece.text.starts_with('"');
    const bool may_be_cut = is_quoted && i + 1 == pieces.size() && name.ends_with("user_agent");
    const std::size_t spaces = piece.text.starts_with(' ') ? piece.spaces : 0;
    steps_.push_back({index, ShapeOf(piece.name), is_quoted, may_be_cut, piece.ends_in_args, spaces,
                      piece.text});
  }
}

bool LogFormat::Match(std::string_view& line, std::span<std::string_view> row) const {
  Attempt attempt{row};
  if (!HasAt(line, 0, start_) || !MatchFrom(0, line.substr(start_.size()), attempt)) return false;
  line = attempt.rest;
  return true;
}

bool LogFormat::Fits(const Step& step, std::string_view value) {
  constexpr std::size_t kShortestTime = sizeof "10:00:00" - 1;
  if (step.spaces > 0 && value != "-" &&
      std::cmp_less(std::ranges::count(value, ' '), step.spaces)) {
    return false;
  }
  switch (step.shape) {
    case Shape::kText:
      return true;
    case Shape::kTime:
      return value.size() >= kShortestTime && std::ranges::any_of(value, IsDigit) &&
             (value.size() > sizeof "255.255.255.255" || !IsAddress(value));
    case Shape::kWord:
      return value.starts_with('"') || FindNear(value, ' ', 0) == value.npos;
    case Shape::kStatus:
      return value == "-" || (value.size() <= 3 && IsNumber(value));
    case Shape::kClient:
    case Shape::kAddress:
      break;
  }
  if (IsAddress(value)) return true;
  if (value.find(',') != std::string_view::npos) {  // A list, with spaces only after its commas.
    const auto is_gap = [](char before, char c) { return c == ' ' && before != ','; };
    if (std::ranges::adjacent_find(value, is_gap) != value.end()) return false;
    return StartsWithAddress(value) || StartsWithAddress(value.substr(value.rfind(',') + 1));
  }
  return StartsWithAddress(value) || (step.shape == Shape::kClient && IsClientName(value));
}

// The first place from `from` on where the value could end, or npos.
std::size_t LogFormat::FindEnd(const Step& step, std::string_view text, std::size_t from) {
  if (step.shape == Shape::kWord && !step.is_quoted && text.starts_with('"')) {
    from = std::max(from, FindQuote(text, 1));
  }
  if (step.next.empty()) {
    const bool is_one_word = step.shape == Shape::kWord || step.shape == Shape::kStatus;
    if (from > text.size()) return std::string_view::npos;
    return is_one_word ? std::min(FindNear(text, ' ', from), text.size()) : text.size();
  }
  for (std::size_t at = from;; ++at) {
    at = step.is_quoted               ? FindQuote(text, at)
         : step.shape == Shape::kTime ? text.find(step.next.front(), at)
                                      : FindNear(text, step.next.front(), at);
    if (at == std::string_view::npos) return at;
    // Lists of proxies and of upstream servers have a space after each comma.
    const bool is_in_list = text[at] == ' ' && at > 0 && text[at - 1] == ',';
    if (!is_in_list && HasAt(text, at, step.next)) return at;
    if (step.is_quoted && text.substr(at).starts_with("\" ")) return std::string_view::npos;
  }
}

[[gnu::flatten]] bool LogFormat::MatchFrom(std::size_t first, std::string_view text,
                                           Attempt& attempt) const {
  if (first == steps_.size()) {
    attempt.rest = text;
    return text.empty() || text.front() == ' ' || steps_.empty() ||
           steps_.back().next.ends_with(' ');
  }
  const Step& step = steps_[first];
  const bool runs_on = step.shape == Shape::kText || step.shape == Shape::kTime ||
                       step.next.starts_with(':');  // As IPv6 does before a port.
  for (std::size_t end = FindEnd(step, text, 0);
       end != std::string_view::npos && attempt.tries_left-- > 0;
       end = FindEnd(step, text, end + 1)) {
    const std::string_view value = text.substr(0, end);
    const std::string_view rest = text.substr(end + step.next.size());
    if (Fits(step, value) && MatchFrom(first + 1, rest, attempt)) {
      const bool has_no_args =
          step.ends_in_args && value.ends_with('-') && value.find('?') == value.npos;
      attempt.row[step.index] = has_no_args ? value.substr(0, end - 1) : value;
      return true;
    }
    // A quote and a space end a value for good, or it would swallow the fields after it.
    if (!runs_on || (step.is_quoted && text.substr(end).starts_with("\" "))) return false;
  }
  if (!step.may_be_cut || FindQuote(text) != std::string_view::npos) return false;
  attempt.row[step.index] = text;
  attempt.rest = "";
  return true;
}

}  // namespace footfall::importer
