#include "server/failover/sentinel_view.h"

#include <initializer_list>
#include <string>

#include <gtest/gtest.h>

namespace footfall::failover {
namespace {

using enum replication::Fence;

class SentinelViewTest : public testing::Test {
 protected:
  void Hear(std::initializer_list<int> sentinels, std::int64_t config_epoch) {
    for (const int sentinel : sentinels) {
      view_.Hear({std::to_string(sentinel), current_epoch_, {"10.0.0.5", 6379}, config_epoch},
                 sentinel, replicas_, now_ms_);
    }
  }
  replication::Fence Judge() { return view_.Judge(replicas_, now_ms_); }

  SentinelView view_;
  std::int64_t now_ms_ = 1000;
  std::int64_t current_epoch_ = 4;
  int replicas_ = 1;
};

TEST_F(SentinelViewTest, AServerThatNoSentinelWatchesIsNeverFenced) {
  view_.Recall({});
  EXPECT_EQ(Judge(), kNone);
  EXPECT_EQ(view_.record(), SentinelRecord());
}

TEST_F(SentinelViewTest, ALaterEpochFencesAtOnceUnlessItFollowsAPromotion) {
  Hear({1, 2, 3}, 0);
  EXPECT_EQ(Judge(), kNone);
  Hear({1}, 4);
  EXPECT_EQ(Judge(), kReplaced);

  view_.NotePromotion();
  EXPECT_FALSE(view_.News(now_ms_)) << "the Sentinels still name the former primary";
  EXPECT_EQ(Judge(), kNone);
  Hear({1}, 5);
  EXPECT_TRUE(view_.News(now_ms_));
  EXPECT_EQ(Judge(), kNone);
  view_.NoteOwnEpoch(5);
  Hear({2}, 6);
  EXPECT_EQ(Judge(), kReplaced);
}

TEST_F(SentinelViewTest, ASentinelThatRestartedBesideThePrimaryCannotConfirmIt) {
  view_.Recall({.sentinels = 3, .led_at_epoch = 2, .current_epoch = 4});
  Hear({1}, 2);
  EXPECT_EQ(Judge(), kUnconfirmed);
  Hear({2}, 4);
  EXPECT_EQ(Judge(), kReplaced);
}

TEST_F(SentinelViewTest, ARestartDuringAnElectionWaitsForItsOutcome) {
  view_.Recall({.sentinels = 3, .led_at_epoch = 2, .current_epoch = 3});
  Hear({1, 2, 3}, 2);
  EXPECT_EQ(Judge(), kUnconfirmed);
  now_ms_ += 3000;
  EXPECT_EQ(Judge(), kNone);
}

TEST_F(SentinelViewTest, APrimaryIsCutOffOnlyIfAReplicaHasGoneWithMostSentinels) {
  Hear({1, 2, 3}, 0);
  now_ms_ += 6000;
  EXPECT_EQ(Judge(), kNone);
  replicas_ = 0;
  Hear({1}, 0);
  EXPECT_EQ(Judge(), kCutOff);
  now_ms_ += 3'600'000;
  Hear({1}, 0);
  EXPECT_EQ(Judge(), kCutOff);
  Hear({2}, 0);
  EXPECT_EQ(Judge(), kNone);
}

TEST_F(SentinelViewTest, SentinelsThatMoveAreNotCountedTwice) {
  Hear({1, 2, 3}, 0);
  now_ms_ += 6000;
  Hear({4, 5, 6}, 0);
  EXPECT_EQ(view_.record().sentinels, 3);
}

TEST_F(SentinelViewTest, HalfOfTheSentinelsWillDoOnceTheOthersHaveHadTimeToSpeak) {
  view_.Recall({.sentinels = 4, .current_epoch = 4});
  Hear({1, 2}, 0);
  EXPECT_EQ(Judge(), kUnconfirmed);
  now_ms_ += 6000;
  Hear({1, 2}, 0);
  replicas_ = 0;
  EXPECT_EQ(Judge(), kNone);
}

TEST_F(SentinelViewTest, SentinelsThatAreSetUpAfreshOrRetiredAreForgotten) {
  view_.Recall({.sentinels = 3, .led_at_epoch = 4, .current_epoch = 4});
  Hear({1, 2, 3}, 0);
  EXPECT_EQ(Judge(), kNone);
  Hear({1}, 1);
  EXPECT_EQ(Judge(), kReplaced);

  now_ms_ += 601'000;
  view_.NotePromotion();
  EXPECT_EQ(Judge(), kNone);
  EXPECT_EQ(view_.record().sentinels, 0);
}

TEST(HelloParsingTest, OnlyAWholeHelloIsRead) {
  const std::optional<Hello> hello = Hello::Parse("10.0.0.11,26379,abc,7,uv,::1,6379,5");
  ASSERT_TRUE(hello);
  EXPECT_EQ(hello->sentinel, "10.0.0.11:26379");
  EXPECT_EQ(hello->current_epoch, 7);
  EXPECT_EQ(hello->primary, config::Address({"::1", 6379}));
  EXPECT_EQ(hello->config_epoch, 5);
  for (const char* text : {"", "a,1,abc,7,uv,b,1", "a,1,abc,7,uv,b,1,5,9", "a,1,abc,7,uv,b,70000,5",
                           "a,1,abc,7,uv,b\r\n,1,5", "a,1,abc,7,uv,b,1,-1"}) {
    EXPECT_FALSE(Hello::Parse(text)) << text;
  }
}

}  // namespace
}  // namespace footfall::failover
