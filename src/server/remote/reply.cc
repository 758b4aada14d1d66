#include "server/remote/reply.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace footfall::remote {
namespace {

constexpr std::size_t kMaxDepth = 4;
constexpr std::size_t kLongestLineBytes = std::size_t{64} << 10;

std::string Printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

absl::Status NotAReply(std::string_view line) {
  return absl::UnavailableError(Quoted(line) + " is not a reply in Redis's protocol");
}

absl::Status TooLarge(std::int64_t mebibytes) {
  return absl::UnavailableError(fmt::format("the reply is over {} MiB", mebibytes));
}

}  // namespace

std::string_view Reply::Field(std::string_view name) const {
  for (std::size_t i = 0; i + 1 < elements.size(); i += 2) {
    if (elements[i].text == name) return elements[i + 1].text;
  }
  return {};
}

absl::StatusOr<std::optional<std::string>> TakeLine(resp::Buffer& input) {
  std::string line;
  while (line.empty()) {
    const std::size_t end = input.view().substr(0, kLongestLineBytes + 1).find('\n');
    if (end == std::string_view::npos) {
      if (input.size() <= kLongestLineBytes) return std::nullopt;
      return absl::UnavailableError("it sent a line of over 64 KiB");
    }
    line = input.view().substr(0, end);
    input.Consume(end + 1);
    if (line.ends_with('\r')) line.pop_back();
  }
  return line;
}

absl::StatusOr<std::optional<Reply>> ReplyParser::Take(resp::Buffer& input) {
  while (true) {
    absl::StatusOr<std::optional<Reply>> taken = TakeValue(input);
    if (!taken.ok()) return taken;
    std::optional<Reply>& value = *taken;
    if (!value || arrays_.empty()) return taken;
    arrays_.back().Add(*std::move(value));
    while (arrays_.back().missing == 0) {
      Reply whole = std::move(arrays_.back().reply);
      arrays_.pop_back();
      if (arrays_.empty()) return whole;
      arrays_.back().Add(std::move(whole));
    }
  }
}

absl::StatusOr<std::optional<Reply>> ReplyParser::TakeValue(resp::Buffer& input) {
  using enum resp::Type;
  while (!string_size_) {
    const absl::StatusOr<std::optional<std::string>> taken = TakeLine(input);
    if (!taken.ok()) return taken.status();
    const std::string line = taken->value_or("");
    if (line.empty()) return std::nullopt;
    bytes_left_ -= std::ssize(line) + std::ssize(resp::kLineEnd);
    if (bytes_left_ < 0) return TooLarge(max_mebibytes_);

    const std::optional<resp::Element> head = resp::ParseHeader(line);
    if (!head) return NotAReply(line);
    const resp::Type type = head->type;
    if (type == kSimple || type == kInteger) return Reply{.text = std::string(head->text)};
    if (type == kError) return Reply{.is_error = true, .text = Printable(std::string(head->text))};
    if (type != kBulk && (type != kArray || arrays_.size() == kMaxDepth)) return NotAReply(line);
    if (head->number > bytes_left_) return TooLarge(max_mebibytes_);
    if (head->has_content()) {
      string_size_ = head->number;
    } else if (head->number > 0) {
      arrays_.push_back({{}, head->number});
    } else {
      return Reply();
    }
  }
  return TakeString(input, *string_size_);
}

absl::StatusOr<std::optional<Reply>> ReplyParser::TakeString(resp::Buffer& input,
                                                             std::int64_t size) {
  const std::size_t bytes = size + resp::kLineEnd.size();
  if (input.size() < bytes) return std::nullopt;
  resp::Element string{.type = resp::Type::kBulk, .number = size};
  if (std::string_view rest = input.view(); !resp::TakeContent(rest, string))
    return absl::UnavailableError("a string in the reply does not end where it should");
  Reply reply{.text = std::string(string.text)};
  input.Consume(bytes);
  bytes_left_ -= size;
  string_size_.reset();
  return reply;
}

}  // namespace footfall::remote
