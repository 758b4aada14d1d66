// What another server answers to a replica, the Sentinel watcher or the importer. The input is any
// number of replies.
#include <optional>

#include "base/check.h"
#include "fuzz/target.h"
#include "server/remote/call.h"

namespace footfall::fuzz {
namespace {

std::string DescribeReply(const remote::Reply& reply) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  FOOTFALL_CHECK(!reply.is_error || std::ranges::none_of(reply.text, is_control));
  std::string text = fmt::format("({} {}:{}", reply.is_error, reply.text.size(), reply.text);
  for (const remote::Reply& element : reply.elements) text += DescribeReply(element);
  return text + ')';
}

struct FirstReply {
  std::string description;
  std::size_t size_bytes;

  friend bool operator==(const FirstReply&, const FirstReply&) = default;
};

std::optional<FirstReply> ReadFirstReply(std::string_view bytes) {
  remote::Channel unconnected(std::chrono::seconds(0));
  unconnected.input().Append(bytes);
  const absl::StatusOr<remote::Reply> reply = remote::ReadReply(unconnected);
  FOOTFALL_CHECK(reply.ok() || absl::IsUnavailable(reply.status()));
  if (!reply.ok()) return std::nullopt;
  return FirstReply{DescribeReply(*reply), bytes.size() - unconnected.input().size()};
}

void CheckReplies(std::string_view input) {
  while (const std::optional<FirstReply> first = ReadFirstReply(input)) {
    FOOTFALL_CHECK(ReadFirstReply(input.substr(0, first->size_bytes)) == first);
    FOOTFALL_CHECK(!ReadFirstReply(input.substr(0, first->size_bytes - 1)));
    input.remove_prefix(first->size_bytes);
  }
}

}  // namespace

Target ReplyTarget() {
  return {
      .check = CheckReplies,
      .seeds = {"*3\r\n$2\r\nab\r\n:1\r\n$-1\r\n", "\n\n+OK\r\n-MOVED 7 :7000\r\n",
                "*2\r\n*1\r\n*0\r\n*-1\r\n$0\r\n\r\n"},
      .dictionary = {"\r\n", "*1\r\n", "$1\r\n", "-1", "1048576", "9223372036854775807"},
      .max_input_bytes = 512,
  };
}

}  // namespace footfall::fuzz
