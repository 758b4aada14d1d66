// One client floods the server's only thread, and another must still be served.

#include <atomic>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

std::string Repeated(const std::string& bytes, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += bytes;
  return all;
}

class FairnessTest : public testing::Test {
 protected:
  FairnessTest() { server_.Start({"--threads", "1", "--enable-debug-command", "yes"}); }

  // Each `wave` must raise the counter `n`. The flood ends only once another client has seen that
  // happen several times, so a starved client fails the test by running out of patience.
  void ExpectServedDuring(const std::function<void()>& wave) {
    Client other = server_.Connect();
    const auto flood = std::async(std::launch::async, [&] {
      while (flooding_) wave();
    });
    EXPECT_NO_THROW(for (int sighting = 0; sighting < 5; ++sighting) {
      const Reply before = other.Run("GET n");
      WaitUntil("the flood has gone on", [&] { return other.Run("GET n") != before; });
    });
    flooding_ = false;
  }

  void ExpectServedDuringEndless(const std::string& requests) {
    Client flooder = server_.Connect();
    flooder.Send("CLIENT REPLY OFF\r\n");  // So that the limit on a batch's replies is no help.
    const std::string wave = "INCR n\r\n" + requests;
    ExpectServedDuring([&] { flooder.Send(wave); });
  }

  FootfallProcess server_;
  std::atomic<bool> flooding_ = true;
};

TEST_F(FairnessTest, DuringAnEndlessPipeline) {
  ExpectServedDuringEndless(Repeated(Encode({"PFADD", "uv", "ann"}), 10'000));
}

TEST_F(FairnessTest, DuringEndlessRequestsThatRunNothing) {
  ExpectServedDuringEndless(Repeated("\r\nNOSUCH\r\n*0\r\n", 10'000));
}

TEST_F(FairnessTest, DuringEndlessHugeRequests) {
  Words request(200'000, "visitor");
  request[0] = "PFADD";
  ExpectServedDuringEndless(Encode(request));
}

TEST_F(FairnessTest, DuringEndlessConnections) {
  ExpectServedDuring([&] {
    std::vector<Client> crowd;
    while (crowd.size() < 50) crowd.emplace_back(server_.Connect()).Send("INCR n\r\n");
    crowd.back().Read();
  });
}

TEST_F(FairnessTest, RequestsThatArriveTogetherNeedNotAllRunFirst) {
  Client flooder = server_.Connect();
  Client other = server_.Connect();
  other.Run("PING");
  // Ten seconds of work, in few enough bytes for one read.
  flooder.Send("INCR n\r\n" + Repeated("DEBUG SLEEP 0.05\r\n", 200) + "INCR n\r\n");
  Reply seen;
  WaitUntil("the pipeline has begun", [&] { return (seen = other.Run("GET n")) != Null(); });
  EXPECT_EQ(seen, Bulk("1"));
  server_.Kill();
}

}  // namespace
}  // namespace footfall::test
