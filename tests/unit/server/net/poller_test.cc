#include "server/net/poller.h"

#include <sys/socket.h>

#include <array>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/check.h"

namespace footfall::net {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class PollerTest : public testing::Test, public Watcher {
 protected:
  static std::array<int, 2> ConnectedPair() {
    std::array<int, 2> ends{};
    FOOTFALL_CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    return ends;
  }

  void OnReady(Events events) override { reports_.push_back(events); }

  std::vector<Events> PollWithoutWaiting() {
    reports_.clear();
    poller_.Poll(/*may_wait=*/false);
    return reports_;
  }

  void SendByte() { ASSERT_EQ(send(far_.get(), "x", 1, 0), 1); }

  // Whether a poll waits for another thread's task, as it would not if a socket kept waking it.
  bool Sleeps() {
    bool woken = false;
    const std::jthread other([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      poller_.Post([&] { woken = true; });
    });
    poller_.Poll(/*may_wait=*/true);
    return woken;
  }

  const std::array<int, 2> ends_ = ConnectedPair();
  Descriptor near_{ends_[0]};
  Descriptor far_{ends_[1]};
  Poller poller_;
  Poller::Watch watch_{poller_, near_.get()};
  std::vector<Events> reports_;
};

TEST_F(PollerTest, AnEventIsReportedOnceEachTimeItIsAwaited) {
  ASSERT_TRUE(watch_.Await(kInput, *this));
  EXPECT_THAT(PollWithoutWaiting(), IsEmpty());
  SendByte();
  EXPECT_THAT(PollWithoutWaiting(), ElementsAre(kInput));
  EXPECT_THAT(PollWithoutWaiting(), IsEmpty());
  EXPECT_TRUE(Sleeps());

  ASSERT_TRUE(watch_.Await(kInput, *this));  // The byte is still unread.
  EXPECT_THAT(PollWithoutWaiting(), ElementsAre(kInput));
}

TEST_F(PollerTest, InputIsStillAwaitedAfterRoomHasBeenReported) {
  ASSERT_TRUE(watch_.Await(kInput | kRoom, *this));
  EXPECT_THAT(PollWithoutWaiting(), ElementsAre(kRoom));
  EXPECT_THAT(PollWithoutWaiting(), IsEmpty());
  EXPECT_TRUE(Sleeps());
  SendByte();
  EXPECT_THAT(PollWithoutWaiting(), ElementsAre(kInput));
}

TEST_F(PollerTest, AHangUpWaitsUntilSomethingIsAwaited) {
  ASSERT_TRUE(watch_.Await(kRoom, *this));
  EXPECT_THAT(PollWithoutWaiting(), ElementsAre(kRoom));
  far_.Close();
  EXPECT_THAT(PollWithoutWaiting(), IsEmpty());
  EXPECT_TRUE(Sleeps());
  ASSERT_TRUE(watch_.Await(kInput, *this));
  EXPECT_THAT(PollWithoutWaiting(), ElementsAre(kInput));
}

TEST_F(PollerTest, AWatchThatHasEndedReportsNothing) {
  ASSERT_TRUE(watch_.Await(kInput, *this));
  SendByte();
  watch_.End();
  EXPECT_THAT(PollWithoutWaiting(), IsEmpty());
}

TEST_F(PollerTest, ATaskThatATaskPostsRunsInTheNextPoll) {
  std::vector<int> order;
  poller_.Post([&] {
    order.push_back(1);
    poller_.Post([&] { order.push_back(3); });
  });
  poller_.Post([&] { order.push_back(2); });
  poller_.Poll(/*may_wait=*/true);
  EXPECT_THAT(order, ElementsAre(1, 2));
  poller_.Poll(/*may_wait=*/true);
  EXPECT_THAT(order, ElementsAre(1, 2, 3));
}

TEST_F(PollerTest, OnlyTimersThatAreDueRun) {
  std::vector<int> order;
  poller_.PostAfter(std::chrono::hours(1), [&] { order.push_back(2); });
  poller_.PostAfter(std::chrono::seconds(0), [&] { order.push_back(1); });
  poller_.Poll(/*may_wait=*/true);
  EXPECT_THAT(order, ElementsAre(1));
}

TEST_F(PollerTest, NoTaskStartsAfterAStop) {
  bool ran = false;
  poller_.Post([&] { poller_.Stop(); });
  poller_.Post([&] { ran = true; });
  poller_.Poll(/*may_wait=*/true);
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace footfall::net
