#include "formats/resp/request_parser.h"

#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

namespace footfall::resp {
namespace {

using Request = std::vector<std::string>;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::size_t kArgumentLimit = 1000;

struct Parsed {
  std::vector<Request> requests;
  std::string error;

  bool operator==(const Parsed&) const = default;
};

// Feeds `stream` in pieces, each time from a new block of exactly the right size, so that the
// sanitizer sees any stale pointer or read past the end.
Parsed ParseInPieces(std::string_view stream, const std::function<std::size_t()>& piece_size) {
  RequestParser parser;
  Parsed parsed;
  for (std::size_t begin = 0, end = 0;;) {
    const std::vector<char> block(stream.begin() + begin, stream.begin() + end);
    const auto outcome = parser.Parse({block.data(), block.size()}, {kArgumentLimit});
    if (outcome == RequestParser::Outcome::kRequest) {
      parsed.requests.emplace_back(parser.arguments().begin(), parser.arguments().end());
      begin += parser.request_bytes();
    } else if (outcome == RequestParser::Outcome::kError || end == stream.size()) {
      parsed.error = parser.error();
      return parsed;
    } else {
      end = std::min(stream.size(), end + piece_size());
    }
  }
}

Parsed ParseWhole(std::string_view stream) {
  return ParseInPieces(stream, [&] { return stream.size(); });
}

std::vector<Request> RandomRequests(std::mt19937& random) {
  constexpr std::string_view kAwkwardBytes("\r\n$*0 \"\0\xff", 9);
  std::vector<Request> requests(1 + random() % 6);
  for (Request& request : requests) {
    request.resize(random() % 13);
    for (std::string& argument : request) {
      argument.resize(random() % (random() % 4 == 0 ? 130 : 12));
      for (char& c : argument) c = kAwkwardBytes[random() % kAwkwardBytes.size()];
    }
  }
  return requests;
}

std::string AsArrays(const std::vector<Request>& requests) {
  std::string stream;
  for (const Request& request : requests) {
    stream.append("*").append(std::to_string(request.size())).append("\r\n");
    for (const std::string& argument : request) {
      stream.append("$").append(std::to_string(argument.size())).append("\r\n");
      stream.append(argument).append("\r\n");
    }
  }
  return stream;
}

TEST(RequestParserTest, ArraysAndInlineRequestsMix) {
  EXPECT_THAT(ParseWhole("PING\r\n*2\r\n$4\r\nECHO\r\n$0\r\n\r\nGET \"a b\"\n").requests,
              ElementsAre(Request{"PING"}, Request{"ECHO", ""}, Request{"GET", "a b"}));
}

TEST(RequestParserTest, BlankLinesAndEmptyArraysHaveNoArguments) {
  EXPECT_THAT(ParseWhole("\r\n*0\r\n*-1\r\n").requests,
              ElementsAre(IsEmpty(), IsEmpty(), IsEmpty()));
}

TEST(RequestParserTest, NamesEachProtocolError) {
  const std::string long_line(kMaxLineBytes + 1, '1');
  const std::pair<std::string, std::string_view> cases[] = {
      {"*x\r\n", "invalid multibulk length"},
      {"*\r\n", "invalid multibulk length"},
      {"*01\r\n", "invalid multibulk length"},
      {"*2147483648\r\n", "invalid multibulk length"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$1001\r\n", "invalid bulk length"},
      {"*1\r\n$1x\r\n", "invalid bulk length"},
      {"*1\r\nfoo\r\n", "expected '$', got 'f'"},
      {"SET a \"b\r\n", "unbalanced quotes in request"},
      {long_line, "too big inline request"},
      {'*' + long_line, "too big mbulk count string"},
      {"*1\r\n$" + long_line, "too big bulk count string"},
  };
  for (const auto& [stream, error] : cases) EXPECT_EQ(ParseWhole(stream).error, error);
}

TEST(RequestParserTest, LimitsAreTighterBeforeAuthentication) {
  const auto error_for = [](std::string_view stream) {
    RequestParser parser;
    parser.Parse(stream, {.argument_bytes = 1 << 20, .authenticated = false});
    return parser.error();
  };
  EXPECT_EQ(error_for("*10\r\n$16384\r\n"), "");
  EXPECT_EQ(error_for("*11\r\n"), "unauthenticated multibulk length");
  EXPECT_EQ(error_for("*1\r\n$16385\r\n"), "unauthenticated bulk length");
}

TEST(RequestParserTest, WaitsAtEachLimit) {
  EXPECT_EQ(ParseWhole("*2147483647\r\n$1000\r\n"), Parsed{});
  EXPECT_EQ(ParseWhole(std::string(kMaxLineBytes, 'a')), Parsed{});
}

TEST(RequestParserTest, RequestsSurviveBeingSplitAnywhere) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const Parsed expected{RandomRequests(random)};
    const std::string stream = AsArrays(expected.requests);
    ASSERT_EQ(ParseInPieces(stream, [] { return 1; }), expected) << "seed " << seed;
    ASSERT_EQ(ParseInPieces(stream, [&] { return 1 + random() % 60; }), expected)
        << "seed " << seed;
  }
}

TEST(RequestParserTest, DamagedInputGivesTheSameResultHoweverItIsSplit) {
  int refused = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string stream = AsArrays(RandomRequests(random)) + "ECHO 'a b'\r\n";
    for (int i = 0; i < 2; ++i) stream[random() % stream.size()] = "\r\n*$-19x"[random() % 8];
    const Parsed whole = ParseWhole(stream);
    ASSERT_EQ(ParseInPieces(stream, [&] { return 1 + random() % 5; }), whole) << "seed " << seed;
    refused += whole.error.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 50);
}

TEST(RequestParserTest, TooManyArgumentsAreRefusedBeforeTheyArrive) {
  const auto error_for = [](std::string_view stream) {
    RequestParser parser;
    parser.Parse(stream, {.argument_bytes = kArgumentLimit, .arguments = 500});
    return parser.error();
  };
  EXPECT_EQ(error_for("*500\r\n"), "");
  EXPECT_EQ(error_for("*-1\r\n"), "");
  EXPECT_EQ(error_for("*501\r\n"), "invalid multibulk length: the limit is 500");
}

TEST(RequestParserTest, OnlyTheArgumentsThatHaveArrivedHaveAnOverhead) {
  RequestParser parser;
  std::string stream = "*3\r\n$0\r\n\r\n$1\r\na\r\n$1\r\n";
  parser.Parse(stream, {kArgumentLimit});
  EXPECT_EQ(parser.overhead_bytes(), 2 * kArgumentOverheadBytes);
  parser.Trim();
  parser.Parse(stream += "b\r\n", {kArgumentLimit});
  EXPECT_THAT(Request(parser.arguments().begin(), parser.arguments().end()),
              ElementsAre("", "a", "b"));
  EXPECT_EQ(parser.overhead_bytes(), 0);
}

}  // namespace
}  // namespace footfall::resp
