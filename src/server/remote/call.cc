#include "server/remote/call.h"

#include <algorithm>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/resp/writer.h"

namespace footfall::remote {
namespace {

constexpr int kMaxDepth = 4;
constexpr std::int64_t kMaxReplyBytes = 1 << 20;
constexpr std::string_view kLineEnd = "\r\n";

std::string Printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

absl::Status TooLong() { return absl::UnavailableError("the reply is over 1 MiB"); }

absl::StatusOr<Reply> ReadValue(Channel& channel, int depth, std::int64_t& allowance_bytes) {
  const absl::StatusOr<std::string> line = channel.ReadLine();
  if (!line.ok()) return line.status();
  const char type = line->front();
  const std::string text = line->substr(1);
  allowance_bytes -= std::ssize(*line) + std::ssize(kLineEnd);
  if (allowance_bytes < 0) return TooLong();
  if (type == '+' || type == ':') return Reply{.text = text};
  if (type == '-') return Reply{.is_error = true, .text = Printable(text)};

  const std::optional<std::int64_t> size = ParseInteger(text);
  if (!size || *size < -1 || (type != '$' && (type != '*' || depth == kMaxDepth))) {
    return absl::UnavailableError(Quoted(*line) + " is not a reply in Redis's protocol");
  }
  if (*size > allowance_bytes) return TooLong();

  Reply reply;
  if (type == '$' && *size >= 0) {
    allowance_bytes -= *size;
    const absl::StatusOr<std::string> bytes = channel.ReadBytes(*size + kLineEnd.size());
    if (!bytes.ok()) return bytes.status();
    if (!bytes->ends_with(kLineEnd)) {
      return absl::UnavailableError("a string in the reply does not end where it should");
    }
    reply.text = bytes->substr(0, *size);
  }
  for (std::int64_t i = 0; type == '*' && i < *size; ++i) {
    absl::StatusOr<Reply> element = ReadValue(channel, depth + 1, allowance_bytes);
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

absl::StatusOr<Reply> ReadReply(Channel& channel) {
  std::int64_t allowance_bytes = kMaxReplyBytes;
  return ReadValue(channel, 0, allowance_bytes);
}

absl::StatusOr<Reply> Call(Channel& channel, const Words& command) {
  FOOTFALL_RETURN_IF_ERROR(Send(channel, command));
  return ReadReply(channel);
}

absl::Status LogIn(Channel& channel, std::string_view user, std::string_view password) {
  if (user.empty() && password.empty()) return absl::OkStatus();
  const absl::StatusOr<Reply> reply =
      Call(channel, user.empty() ? Words{"AUTH", password} : Words{"AUTH", user, password});
  if (reply.ok() && reply->is_error) return absl::UnavailableError("cannot log in: " + reply->text);
  return reply.status();
}

}  // namespace footfall::remote
