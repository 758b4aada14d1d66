#include "server/remote/call.h"

#include <algorithm>
#include <utility>

#include "formats/resp/writer.h"

namespace footfall::remote {

absl::Status Send(Channel& channel, const Words& command) {
  resp::Writer request;
  request.Strings(command);
  return channel.Write(request.buffer().view());
}

absl::StatusOr<Reply> ReadReply(Channel& channel, std::int64_t max_mebibytes) {
  ReplyParser parser(max_mebibytes);
  return channel.ReceiveUntil<Reply>([&](resp::Buffer& input) { return parser.Take(input); });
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
