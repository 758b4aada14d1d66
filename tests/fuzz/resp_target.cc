// The request parser. An input is four choices, and then what a client sends:
//
//   0  odd if the client has logged in; halved, the most arguments allowed, or 0 for any number
//   1  the longest argument allowed, or 0 for a generous limit
//   2  how many bytes arrive at a time, less one
//   3  if 128 or more, the offset plus 128 of a byte to repeat up to about the longest line
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/check.h"
#include "base/words.h"
#include "formats/resp/plain_request.h"
#include "formats/resp/request_parser.h"
#include "formats/resp/writer.h"
#include "fuzz/target.h"

namespace footfall::resp {
namespace {

using Limits = RequestParser::Limits;
using Request = std::vector<std::string>;

constexpr Limits kGenerous = {.argument_bytes = std::size_t{512} << 20};

struct Conversation {
  std::vector<Request> requests;
  std::size_t used_bytes = 0;
  std::string error;

  bool operator==(const Conversation&) const = default;
};

// The unread bytes move before each call, as they may in a connection's buffer.
Conversation Receive(std::string_view stream, Limits limits, std::size_t piece_bytes) {
  Conversation heard;
  RequestParser parser;
  for (std::size_t arrived = 0; arrived < stream.size();) {
    arrived = std::min(arrived + piece_bytes, stream.size());
    const fuzz::ExactCopy buffer(stream.substr(heard.used_bytes, arrived - heard.used_bytes));
    for (std::string_view unread = buffer.view();;) {
      const RequestParser::Outcome outcome = parser.Parse(unread, limits);
      if (outcome == RequestParser::Outcome::kIncomplete) break;
      if (outcome == RequestParser::Outcome::kError) {
        heard.error = parser.error();
        FOOTFALL_CHECK(!heard.error.empty());
        return heard;
      }
      FOOTFALL_CHECK(parser.request_bytes() > 0 && parser.request_bytes() <= unread.size());
      const Arguments arguments = parser.arguments();
      if (unread.starts_with('*')) {
        FOOTFALL_CHECK(arguments.size() <= limits.arguments);
        FOOTFALL_CHECK(limits.authenticated || arguments.size() <= 10);
        for (const auto each : arguments) FOOTFALL_CHECK(each.size() <= limits.argument_bytes);
      }
      heard.requests.emplace_back(arguments.begin(), arguments.end());
      heard.used_bytes += parser.request_bytes();
      unread.remove_prefix(parser.request_bytes());
    }
    parser.Trim();
  }
  return heard;
}

std::string AsArray(const Request& request) {
  Writer writer;
  writer.Strings(request);
  return std::string(writer.buffer().view());
}

std::string AsLine(const Request& request) {
  std::string line;
  for (const std::string& argument : request) line += QuoteWord(argument) + ' ';
  return line + '\n';
}

void CheckSendsAgain(const Request& request, std::string_view bytes) {
  FOOTFALL_CHECK(Receive(bytes, kGenerous, bytes.size()) ==
                 (Conversation{{request}, bytes.size()}));
}

void CheckPlainRequestsAgainstParser(std::string_view stream) {
  const fuzz::ExactCopy copy(stream);
  std::array<std::string_view, 16> room;
  for (std::string_view unread = copy.view();;) {
    const PlainRequest plain = ReadPlainRequest(unread, room);
    if (plain.argument_count == 0) return;
    RequestParser parser;
    FOOTFALL_CHECK(parser.Parse(unread, kGenerous) == RequestParser::Outcome::kRequest);
    FOOTFALL_CHECK(parser.request_bytes() == plain.bytes);
    FOOTFALL_CHECK(
        std::ranges::equal(parser.arguments(), std::span(room).first(plain.argument_count)));
    unread.remove_prefix(plain.bytes);
  }
}

void CheckRequests(std::string_view input) {
  Limits limits = kGenerous;
  const std::size_t client = fuzz::TakeByte(input);
  limits.authenticated = client % 2 == 1;
  if (client / 2 > 0) limits.arguments = client / 2;
  if (const std::size_t bytes = fuzz::TakeByte(input); bytes > 0) limits.argument_bytes = bytes;
  std::size_t piece_bytes = fuzz::TakeByte(input) + 1;
  const int stretched = fuzz::TakeByte(input) - 128;

  std::string stream(input);
  if (stretched >= 0 && stretched < std::ssize(stream)) {
    stream.insert(stretched, kMaxLineBytes - 8, stream[stretched]);
    piece_bytes += kMaxLineBytes / 2 - 128;               // The second piece ends near the limit.
    if (std::ranges::count(stream, '\n') > 4096) return;  // Blank requests only take time.
  }

  CheckPlainRequestsAgainstParser(stream);
  const Conversation whole = Receive(stream, limits, stream.size());
  FOOTFALL_CHECK(Receive(stream, limits, piece_bytes) == whole);
  for (const Request& request : whole.requests) {
    const std::string array = AsArray(request);
    CheckSendsAgain(request, array);
    if (array.size() < kMaxLineBytes / 4) CheckSendsAgain(request, AsLine(request));
  }
}

}  // namespace
}  // namespace footfall::resp

footfall::fuzz::Target footfall::fuzz::RespTarget() {
  const resp::Request visit = {"PFADD", "{home}:monday", "ann", "", "\r\n\xff"};
  const std::string pipeline = resp::AsArray(visit) + "*0\r\n*-1\r\n" + resp::AsArray({"PING"});
  return {
      .check = resp::CheckRequests,
      .seeds = {Choices({1, 0, 0, 0}) + pipeline, Choices({0, 16, 6, 0}) + pipeline,
                Choices({1, 0, 2, 0}) + resp::AsLine(visit) + "\r\nSET k 'it\\'s'\r\n",
                Choices({1, 0, 127, 128 + 4}) + "GET key\r\n",
                Choices({1, 0, 127, 128 + 12}) + "*1\r\n$65530\r\nvv\r\n"},
      .dictionary = {"\r\n", "*1\r\n", "*11\r\n", "$0\r\n\r\n", "$1\r\nx\r\n", "$-1\r\n", "16385",
                     "2147483648", "9223372036854775807", "\\x4", "\\\"", "\\'"},
      .max_input_bytes = 512,
  };
}
