// PUBLISH across real nodes.
#include <sys/wait.h>

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "relay/two_groups.h"

namespace footfall::test {
namespace {

using testing::ElementsAre;

Client Listener(const FootfallProcess& node) {
  Client client = node.Connect();
  EXPECT_EQ(client.Run("PSUBSCRIBE *").elements.at(2), Integer(1));
  return client;
}

// Those that come before "end".
Words PayloadsUntilEnd(Client& listener) {
  Words payloads;
  while (payloads.emplace_back(listener.Read().elements.at(3).text) != "end") {
  }
  payloads.pop_back();
  return payloads;
}

TEST(ClusterMessagesTest, EveryNodeHearsEachMessageOnceAndInOrder) {
  Cluster cluster(Cluster::Watch::kUnwatched);
  std::vector<Client> listeners;
  std::vector<Client> publishers;
  for (const Cluster::Group& group : cluster.groups()) {
    for (const FootfallProcess* node : {&group.first, &group.second}) {
      listeners.push_back(Listener(*node));
      publishers.push_back(node->Connect());
    }
  }
  std::map<std::string, Words> expected;  // By channel, of which each publisher has its own.
  for (Client& publisher : publishers) {
    const std::string channel = "from-" + std::to_string(expected.size());
    Words& payloads = expected[channel];
    const auto next = [&] { return payloads.emplace_back(std::to_string(payloads.size())); };
    std::vector<Words> commands;
    for (int round = 0; round < 50; ++round) {
      commands.push_back({"PUBLISH", channel, next()});
      commands.push_back({"EVAL", "redis.call('publish', ARGV[1], ARGV[2])", "0", channel, next()});
      commands.insert(commands.end(), {{"MULTI"}, {"PUBLISH", channel, next()}, {"EXEC"}});
    }
    commands.push_back({"PUBLISH", channel, payloads.emplace_back("end")});
    EXPECT_EQ(publisher.Pipeline(commands).front(), Integer(1));
  }
  for (Client& listener : listeners) {
    std::map<std::string, Words> heard;
    for (std::size_t ends = 0; ends < publishers.size();) {
      const Words message = listener.Read().strings();
      ends += heard[message.at(2)].emplace_back(message.at(3)) == "end" ? 1 : 0;
    }
    EXPECT_EQ(heard, expected);
  }
}

using SharedMessagesTest = TwoGroupsTest;

TEST_F(SharedMessagesTest, HellosAndNoticesOfARoleStayInTheirGroup) {
  StartBoth();
  Client near = Listener(a_);
  Client far = Listener(b_);
  const ReservedPort nobody;
  ASSERT_EQ(Run(a_, "REPLICAOF 127.0.0.1 " + std::to_string(nobody.number())), Ok());
  EXPECT_EQ(near.Read().elements.at(2), Bulk("__Booksleeve_MasterChanged"));
  EXPECT_EQ(Run(a_, "PUBLISH __sentinel__:hello hi"), Integer(1));
  EXPECT_EQ(Run(a_, "PUBLISH news end"), Integer(1));
  EXPECT_THAT(PayloadsUntilEnd(far), testing::IsEmpty());
}

TEST_F(SharedMessagesTest, ABatchThatIsSentAgainIsHeardOnce) {
  Start(a_);
  Client listener = Listener(a_);
  const std::string from = "PEER PUBLISH " + std::string(40, 'f');
  EXPECT_EQ(Run(a_, from + " 1 news one 2 news two"), Ok());
  EXPECT_EQ(Run(a_, from + " 1 news one 2 news two 4 news four"), Ok());
  for (const char* rest : {" 5 news bad 6", " 5 news bad x news bad", " 5 __sentinel__:hello bad"})
    EXPECT_EQ(Run(a_, from + rest).type, '-') << rest;
  EXPECT_EQ(Run(a_, from + " 5 news end"), Ok());
  EXPECT_THAT(PayloadsUntilEnd(listener), ElementsAre("one", "two", "four"));
}

TEST_F(SharedMessagesTest, ANodeThatIsBackHearsWhatIsPublishedFromThenOn) {
  StartBoth();
  b_.Kill();
  EXPECT_EQ(Run(a_, "PUBLISH news lost"), Integer(0));
  a_.AwaitOutput("misses published messages");
  Start(b_);
  Client listener = Listener(b_);
  Run(a_, "PUBLISH news new");
  Run(a_, "PUBLISH news end");
  EXPECT_THAT(PayloadsUntilEnd(listener), ElementsAre("new"));
}

TEST_F(SharedMessagesTest, OnlySoMuchIsKeptForANodeThatHangs) {
  StartBoth();
  Client listener = b_.Connect();
  listener.Run("PSUBSCRIBE news");
  Client publisher = a_.Connect();
  b_.process().Signal(SIGSTOP);
  Checked(waitpid(b_.process().id(), nullptr, WUNTRACED), "waiting for a server to stop");
  for (const char* payload : {"under way", "dropped"}) publisher.Call({"PUBLISH", "news", payload});
  const std::string mebibyte(std::size_t{1} << 20, 'x');
  for (int i = 0; i < 33; ++i) publisher.Call({"PUBLISH", "bulk", mebibyte});
  for (const char* payload : {"kept", "end"}) publisher.Call({"PUBLISH", "news", payload});
  b_.process().Signal(SIGCONT);
  a_.AwaitOutput("it is too far behind");
  const Words heard = PayloadsUntilEnd(listener);
  EXPECT_THAT(heard, testing::AnyOf(ElementsAre("under way", "kept"), ElementsAre("kept")));
}

}  // namespace
}  // namespace footfall::test
