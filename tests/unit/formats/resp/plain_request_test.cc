#include "formats/resp/plain_request.h"

#include <array>
#include <string>

#include <gmock/gmock.h>

namespace footfall::resp {
namespace {

class PlainRequestTest : public testing::Test {
 protected:
  std::size_t CountIn(std::string_view input) {
    return ReadPlainRequest(input, room_).argument_count;
  }

  std::array<std::string_view, 3> room_;
};

TEST_F(PlainRequestTest, ReadsOneWholeRequest) {
  const std::string longest(9999, 'x');
  const std::string request = "*3\r\n$2\r\n\r\n\r\n$9999\r\n" + longest + "\r\n$0\r\n\r\n";
  const std::string input = request + "*1\r\n";
  EXPECT_EQ(ReadPlainRequest(input, room_).bytes, request.size());
  EXPECT_THAT(room_, testing::ElementsAre("\r\n", longest, ""));
  EXPECT_EQ(CountIn(request), 3);
  for (std::size_t size = 0; size < request.size(); ++size) {
    ASSERT_EQ(CountIn(std::string_view(request).substr(0, size)), 0) << size;
  }
}

TEST_F(PlainRequestTest, LeavesAllElseToTheParser) {
  for (const std::string start :
       {"PING\r\n", "*0\r\n", "*-1\r\n", "*01\r\n$1\r\n", "*1\r\n$01\r\n", "*1\r\n$-1\r\n",
        "*1\r\n:1\r\n", "*1\r\n$1x\r\n", "*1\r\n$10000\r\n",
        "*4\r\n$0\r\n\r\n$0\r\n\r\n$0\r\n\r\n$0\r\n"}) {
    EXPECT_EQ(CountIn(start + std::string(20'000, 'x')), 0) << start;
  }
}

}  // namespace
}  // namespace footfall::resp
