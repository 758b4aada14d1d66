#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using PubSubTest = CommandTest;
using testing::ElementsAre;
using testing::IsEmpty;

Reply Confirmation(std::string_view what, const Reply& name, std::int64_t subscriptions) {
  return Array({Bulk(what), name, Integer(subscriptions)});
}

TEST_F(PubSubTest, AMessageReachesEachChannelAndPatternThatMatches) {
  TestClient& listener = Connect();
  EXPECT_THAT(listener.Send({"SUBSCRIBE", "news", "news", "sport"}),
              ElementsAre(Confirmation("subscribe", Bulk("news"), 1),
                          Confirmation("subscribe", Bulk("news"), 1),
                          Confirmation("subscribe", Bulk("sport"), 2)));
  EXPECT_EQ(listener.Run("PSUBSCRIBE n*"), Confirmation("psubscribe", Bulk("n*"), 3));
  EXPECT_EQ(Run("PUBLISH news hi"), Integer(2));
  EXPECT_EQ(Run("PUBLISH weather hi"), Integer(0));
  EXPECT_THAT(listener.Receive(),
              ElementsAre(Array({Bulk("message"), Bulk("news"), Bulk("hi")}),
                          Array({Bulk("pmessage"), Bulk("n*"), Bulk("news"), Bulk("hi")})));
  EXPECT_EQ(Run("PUBSUB CHANNELS s*"), Array({Bulk("sport")}));
  EXPECT_EQ(Run("PUBSUB NUMSUB news none"),
            Array({Bulk("news"), Integer(1), Bulk("none"), Integer(0)}));
  EXPECT_EQ(Run("PUBSUB NUMPAT"), Integer(1));
}

TEST_F(PubSubTest, NoMessageFollowsTheConfirmationOfAnUnsubscribe) {
  TestClient& listener = Connect();
  listener.Send({"SUBSCRIBE", "a", "b"});
  Run("PUBLISH a on-its-way");
  EXPECT_THAT(listener.Send({"UNSUBSCRIBE"}),
              ElementsAre(Confirmation("unsubscribe", Bulk("a"), 1),
                          Confirmation("unsubscribe", Bulk("b"), 0)));
  EXPECT_EQ(listener.Run("PUNSUBSCRIBE"), Confirmation("punsubscribe", Null(), 0));
}

TEST_F(PubSubTest, SubscriptionsEndWithTheConnectionOrAReset) {
  TestClient& leaving = Connect();
  leaving.Run("SUBSCRIBE a");
  Disconnect(leaving);
  Run("PSUBSCRIBE *");
  EXPECT_EQ(Run("RESET"), Simple("RESET"));
  EXPECT_EQ(Run("PUBLISH a hi"), Integer(0));
  EXPECT_THAT(Run("PUBSUB CHANNELS").elements, IsEmpty());
}

TEST_F(PubSubTest, ConfirmationsComeEvenWithRepliesOff) {
  client().Send({"CLIENT", "REPLY", "OFF"});
  EXPECT_EQ(Run("SUBSCRIBE a"), Confirmation("subscribe", Bulk("a"), 1));
}

TEST_F(PubSubTest, AResp2SubscriberCanDoLittleElse) {
  Run("SUBSCRIBE a");
  EXPECT_THAT(Run("GET k").text, testing::StartsWith("ERR Can't execute 'get': only"));
  EXPECT_EQ(Run("PING hi"), Array({Bulk("pong"), Bulk("hi")}));
}

TEST_F(PubSubTest, APublisherGetsItsOwnMessageEvenIfItThenUnsubscribes) {
  for (const char* command : {"HELLO 3", "SUBSCRIBE a", "MULTI", "PUBLISH a hi", "UNSUBSCRIBE"})
    Run(command);
  EXPECT_THAT(client().Send({"EXEC"}).at(1).strings(), ElementsAre("message", "a", "hi"));
}

TEST_F(PubSubTest, AResp3SubscriberGetsPushesBetweenReplies) {
  Run("HELLO 3");
  EXPECT_EQ(Run("SUBSCRIBE a").type, '>');
  EXPECT_EQ(Run("PING"), Simple("PONG"));
  EXPECT_EQ(RunWords({"EVAL", "return redis.call('PING')", "0"}), Simple("PONG"));
  EXPECT_THAT(client().Send({"EVAL", "return redis.call('PUBLISH', 'a', 'hi')", "0"}),
              ElementsAre(Integer(1), Reply{'>', "", {Bulk("message"), Bulk("a"), Bulk("hi")}}));
}

}  // namespace
}  // namespace footfall::test
