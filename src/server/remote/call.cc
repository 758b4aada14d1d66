#include "server/remote/call.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "formats/resp/reader.h"
#include "formats/resp/writer.h"

namespace footfall::remote {
namespace {

using enum resp::Type;

constexpr int kMaxDepth = 4;

struct Allowance {
  absl::Status Exceeded() const {
    return absl::UnavailableError(fmt::format("the reply is over {} MiB", mebibytes));
  }

  std::int64_t mebibytes;
  std::int64_t bytes_left = mebibytes << 20;
};

std::string Printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

absl::Status NotAReply(std::string_view line) {
  return absl::UnavailableError(Quoted(line) + " is not a reply in Redis's protocol");
}

absl::StatusOr<Reply> ReadValue(Channel& channel, int depth, Allowance& allowance) {
  const absl::StatusOr<std::string> line = channel.ReadLine();
  if (!line.ok()) return line.status();
  allowance.bytes_left -= std::ssize(*line) + std::ssize(resp::kLineEnd);
  if (allowance.bytes_left < 0) return allowance.Exceeded();
  std::optional<resp::Element> head = resp::ParseHeader(*line);
  if (!head) return NotAReply(*line);
  const resp::Type type = head->type;
  if (type == kSimple || type == kInteger) return Reply{.text = std::string(head->text)};
  if (type == kError) return Reply{.is_error = true, .text = Printable(std::string(head->text))};
  if (type != kBulk && (type != kArray || depth == kMaxDepth)) return NotAReply(*line);
  if (head->number > allowance.bytes_left) return allowance.Exceeded();

  if (head->has_content()) {
    allowance.bytes_left -= head->number;
    const auto bytes = channel.ReadBytes(head->number + resp::kLineEnd.size());
    if (!bytes.ok()) return bytes.status();
    if (std::string_view rest = *bytes; !resp::TakeContent(rest, *head)) {
      return absl::UnavailableError("a string in the reply does not end where it should");
    }
    return Reply{.text = std::string(head->text)};
  }
  Reply reply;
  for (std::int64_t i = 0; i < head->number; ++i) {
    absl::StatusOr<Reply> element = ReadValue(channel, depth + 1, allowance);
    if (!element.ok()) return element;
    reply.elements.push_back(*std::move(element));
  }
  return reply;
}

}  // namespace

std::string_view Reply::Field(std::string_view name) const {
  for (std::size_t i = 0; i + 1 < elements.size(); i += 2) {
    if (elements[i].text == name) return elements[i + 1].text;
  }
  return {};
}

absl::Status Send(Channel& channel, const Words& command) {
  resp::Writer request;
  request.Strings(command);
  return channel.Write(request.buffer().view());
}

absl::StatusOr<Reply> ReadReply(Channel& channel, std::int64_t max_mebibytes) {
  Allowance allowance{max_mebibytes};
  return ReadValue(channel, 0, allowance);
}

absl::StatusOr<Reply> Call(Channel& channel, const Words& command, std::int64_t max_mebibytes) {
  FOOTFALL_RETURN_IF_ERROR(Send(channel, command));
  return ReadReply(channel, max_mebibytes);
}

absl::Status LogIn(Channel& channel, std::string_view user, std::string_view password) {
  if (user.empty() && password.empty()) return absl::OkStatus();
  const absl::StatusOr<Reply> reply =
      Call(channel, user.empty() ? Words{"AUTH", password} : Words{"AUTH", user, password});
  if (reply.ok() && reply->is_error) return absl::UnavailableError("cannot log in: " + reply->text);
  return reply.status();
}

}  // namespace footfall::remote
