#include "formats/aof/entry_parser.h"

#include <algorithm>

#include "base/text.h"
#include "formats/aof/frame.h"

namespace footfall::aof {
namespace {

constexpr std::size_t kMaxLengthDigits = 12;
constexpr std::size_t kMaxAnnotationBytes = 1021;  // With its line end, all that Redis can skip.

}  // namespace

EntryParser::Outcome EntryParser::Parse(std::string_view text) {
  Start(text);
  return TakeEntry() ? Outcome::kWhole : outcome_;
}

std::size_t EntryParser::FindCommand(std::string_view text) {
  // These are proof enough, and reading all of each candidate could take quadratic time.
  constexpr std::uint64_t kTellingArguments = 16;
  EntryParser parser;
  std::size_t at = 0;
  while ((at = text.find("\r\n*", at)) != std::string_view::npos) {
    at += 2;
    parser.Start(text.substr(at));
    if (parser.TakeCommand(kTellingArguments)) break;
  }
  return at;
}

std::string_view EntryParser::CommandName(std::string_view text) {
  Start(text);
  return TakeCommand(1) ? arguments_.front() : std::string_view();
}

void EntryParser::Start(std::string_view text) {
  text_ = text;
  position_ = 0;
  arguments_.clear();
  commands_.clear();
  open_argument_ = {};
}

bool EntryParser::TakeEntry() {
  bool in_transaction = false;
  do {
    if (NextIs('#')) {
      if (!TakeAnnotation()) return false;
      continue;
    }
    const std::size_t start = position_;
    const std::size_t first = arguments_.size();
    if (!TakeCommand()) return false;
    if (EqualsIgnoringCase(arguments_[first], "multi")) {
      if (in_transaction) return FailAt(start, "EXEC before another MULTI");
      in_transaction = true;
    } else if (EqualsIgnoringCase(arguments_[first], "exec")) {
      if (!in_transaction) return FailAt(start, "MULTI before EXEC");
      in_transaction = false;
    } else {
      commands_.push_back({start, first, arguments_.size() - first});
    }
  } while (in_transaction);
  return true;
}

bool EntryParser::TakeAnnotation() {
  const std::string_view line = text_.substr(position_, kMaxAnnotationBytes);
  if (ResemblesFrameHeader(line)) return Fail("the end of a transaction or frame before a frame");
  const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
  position_ += std::ranges::find_if_not(line, is_printable) - line.begin();
  return TakeLineEnd();
}

bool EntryParser::TakeCommand(std::uint64_t max_arguments) {
  std::uint64_t count = 0;
  if (!Take('*', "a command")) return false;
  if (NextIs('0')) return Fail("a count of arguments");
  if (!TakeLength(count)) return false;
  for (count = std::min(count, max_arguments); count > 0; --count) {
    if (!TakeArgument()) return false;
  }
  return true;
}

bool EntryParser::TakeArgument() {
  std::uint64_t size = 0;
  if (!Take('$', "an argument") || !TakeLength(size)) return false;
  const std::string_view argument = text_.substr(position_, size);
  position_ += argument.size();
  if (!TakeLineEnd()) {
    open_argument_ = {argument.data(), text_.data() + position_};
    return false;
  }
  arguments_.push_back(argument);
  return true;
}

inline bool EntryParser::TakeLength(std::uint64_t& length) {
  const std::size_t start = position_;
  const std::size_t limit = std::min(text_.size(), start + kMaxLengthDigits);
  std::size_t end = start;
  std::uint64_t value = 0;
  for (; end < limit && text_[end] >= '0' && text_[end] <= '9'; ++end) {
    value = value * 10 + (text_[end] - '0');
  }
  if (end == start) return Fail("a length");
  length = value;
  position_ = end;
  return TakeLineEnd();
}

inline bool EntryParser::TakeLineEnd() {
  return Take('\r', "a line end, CRLF") && Take('\n', "a line end, CRLF");
}

inline bool EntryParser::Take(char byte, std::string_view name) {
  if (!NextIs(byte)) return Fail(name);
  ++position_;
  return true;
}

bool EntryParser::Fail(std::string_view expected) { return FailAt(position_, expected); }

bool EntryParser::FailAt(std::size_t position, std::string_view expected) {
  position_ = position;
  outcome_ = position == text_.size() ? Outcome::kIncomplete : Outcome::kMalformed;
  expected_ = expected;
  return false;
}

}  // namespace footfall::aof
