// Commands to another server, and its replies, in RESP2.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/remote/channel.h"
#include "server/remote/reply.h"

namespace footfall::remote {

using Words = std::vector<std::string_view>;

absl::Status Send(Channel& channel, const Words& command);

// Enough for whatever servers ask each other.
inline constexpr std::int64_t kUsualReplyMebibytes = 1;

// Accepts untrusted bytes, up to that limit.
absl::StatusOr<Reply> ReadReply(Channel& channel,
                                std::int64_t max_mebibytes = kUsualReplyMebibytes);

// An error reply is a reply.
absl::StatusOr<Reply> Call(Channel& channel, const Words& command,
                           std::int64_t max_mebibytes = kUsualReplyMebibytes);

// Sends AUTH if there is a user or a password. A refusal is kUnavailable, like any failure here.
absl::Status LogIn(Channel& channel, std::string_view user, std::string_view password);

}  // namespace footfall::remote
