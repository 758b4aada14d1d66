#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using ClientTest = CommandTest;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST_F(ClientTest, ListShowsWhatEachClientIsDoing) {
  TestClient& other = Connect();
  for (const char* command : {"CLIENT SETNAME web-01", "CLIENT SETINFO LIB-NAME SE.Redis",
                              "CLIENT SETINFO lib-ver 2.8", "SELECT 4", "MULTI", "GET k"}) {
    other.Run(command);
  }
  clock().Advance(7s);
  EXPECT_THAT(Run("CLIENT LIST ID 2").text,
              AllOf(HasSubstr("id=2 addr=127.0.0.1:50002 "), HasSubstr(" multi=1 "),
                    HasSubstr(" name=web-01 age=7 idle=7 flags=x db=4 "), Not(HasSubstr("id=1")),
                    HasSubstr(" cmd=get user=default resp=2 lib-name=SE.Redis lib-ver=2.8\n")));
  EXPECT_THAT(Run("CLIENT INFO").text, HasSubstr(" cmd=client|info "));
  EXPECT_EQ(Run("CLIENT LIST TYPE pubsub"), Bulk(""));
}

TEST_F(ClientTest, AgesDoNotFollowTheWallClock) {
  Connect();
  clock().Advance(7s);
  clock().Jump(24h);
  EXPECT_THAT(Run("CLIENT LIST ID 2").text, HasSubstr(" age=7 idle=7 "));
  EXPECT_EQ(Run("CLIENT KILL MAXAGE 60"), Integer(0));
  clock().Jump(-48h);
  EXPECT_THAT(Run("CLIENT INFO").text, HasSubstr(" age=7 "));
  EXPECT_EQ(Info("uptime_in_seconds"), "7");
  EXPECT_EQ(Run("CLIENT KILL MAXAGE 5"), Integer(1));
}

TEST_F(ClientTest, NoEvictShowsAsAFlag) {
  EXPECT_EQ(Run("CLIENT NO-EVICT On"), Ok());
  EXPECT_EQ(Run("CLIENT NO-EVICT maybe"), kSyntaxError);
  EXPECT_THAT(Run("CLIENT INFO").text, HasSubstr(" flags=e "));
  EXPECT_EQ(Run("CLIENT NO-EVICT off"), Ok());
  EXPECT_THAT(Run("CLIENT INFO").text, HasSubstr(" flags=N "));
}

TEST_F(ClientTest, NamesAreOneWord) {
  EXPECT_EQ(Run("CLIENT GETNAME"), Null());
  Run("CLIENT SETNAME kept");
  EXPECT_EQ(Run("CLIENT SETNAME \"a\\nid=9\"").type, '-');
  EXPECT_EQ(Run("CLIENT SETINFO lib-name \"a b\""),
            Err("ERR lib-name cannot contain spaces, newlines or special characters."));
  EXPECT_EQ(Run("CLIENT GETNAME"), Bulk("kept"));
}

TEST_F(ClientTest, KillInATransactionSparesItsCaller) {
  TestClient& normal = Connect();
  TestClient& subscriber = Connect();
  subscriber.Run("SUBSCRIBE a");
  Run("MULTI");
  Run("CLIENT KILL TYPE normal");
  EXPECT_EQ(Run("EXEC"), Array({Integer(1)}));
  EXPECT_TRUE(normal.closed());
  EXPECT_FALSE(subscriber.closed());
  EXPECT_FALSE(client().closed());
  EXPECT_EQ(Info("connected_clients"), "2");
}

TEST_F(ClientTest, KillNeedsEveryConditionToHold) {
  TestClient& old = Connect();
  clock().Advance(10s);
  TestClient& young = Connect();
  EXPECT_EQ(Run("CLIENT KILL ID 3 MAXAGE 5"), Integer(0));
  EXPECT_EQ(Run("CLIENT KILL USER default MAXAGE 5"), Integer(1));
  EXPECT_TRUE(old.closed());
  EXPECT_EQ(Run("CLIENT KILL 127.0.0.1:50002"), Err("ERR No such client"));
  EXPECT_EQ(Run("CLIENT KILL TYPE odd"), Err("ERR Unknown client type 'odd'"));
  EXPECT_EQ(Run("CLIENT KILL COLOUR red"), kSyntaxError);
  EXPECT_FALSE(young.closed());
  EXPECT_EQ(Run("CLIENT KILL LADDR 127.0.0.1:6379 SKIPME no"), Integer(2));
  EXPECT_TRUE(client().closed());
}

TEST_F(ClientTest, RepliesCanBeSkippedOrTurnedOff) {
  for (const char* silent : {"CLIENT REPLY SKIP", "INCR n"})
    EXPECT_THAT(client().Send(Split(silent)), IsEmpty());
  EXPECT_EQ(Run("INCR n"), Integer(2));
  for (const char* silent :
       {"CLIENT REPLY OFF", "NOSUCH", "CLIENT REPLY SKIP", "SAVE", "INCR n", "PING"}) {
    EXPECT_THAT(client().Send(Split(silent)), IsEmpty()) << silent;
  }
  EXPECT_EQ(Run("CLIENT REPLY ON"), Ok());
  EXPECT_EQ(Run("GET n"), Bulk("3"));
}

TEST_F(ClientTest, ResetUndoesTheHandshake) {
  Run("HELLO 3 SETNAME web");
  Run("SELECT 2");
  Run("RESET");
  EXPECT_THAT(Run("CLIENT INFO").text,
              AllOf(HasSubstr(" name= "), HasSubstr(" db=0 "), HasSubstr(" resp=2 ")));
}

TEST_F(ClientTest, ProtectedModeTurnsAwayRemoteClientsWhileThereIsNoPassword) {
  TestClient& remote = Connect(/*is_local=*/false);
  EXPECT_THAT(remote.Receive().at(0).text, testing::StartsWith("DENIED "));
  EXPECT_TRUE(remote.closed());
  Configure("protected-mode", "no");
  EXPECT_EQ(Connect(/*is_local=*/false).Run("PING"), Simple("PONG"));
}

class PasswordTest : public CommandTest {
 protected:
  PasswordTest() : CommandTest({.requirepass = "sesame"}) {}
};

TEST_F(PasswordTest, ASpellWithoutAPasswordLogsNobodyIn) {
  services().users.SetDefaultPassword("");
  EXPECT_EQ(Run("PING"), Simple("PONG"));
  services().users.SetDefaultPassword("new");
  EXPECT_EQ(Run("PING"), Err("NOAUTH Authentication required."));
}

TEST_F(PasswordTest, NothingRunsBeforeLoggingIn) {
  const Reply no_auth = Err("NOAUTH Authentication required.");
  for (const char* command :
       {"PING", "SET k v", "MULTI", "SHUTDOWN", "SUBSCRIBE a", "SCRIPT KILL"}) {
    EXPECT_EQ(Run(command), no_auth) << command;
  }
  EXPECT_THAT(Run("HELLO 3").text, testing::StartsWith("NOAUTH "));
  EXPECT_THAT(Run("AUTH wrong").text, testing::StartsWith("WRONGPASS "));
  EXPECT_EQ(Run("AUTH sesame"), Ok());
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
  Run("RESET");
  EXPECT_EQ(Run("DBSIZE"), no_auth);
  EXPECT_EQ(Connect(/*is_local=*/false).Run("HELLO 3 AUTH default sesame").type, '%');
}

}  // namespace
}  // namespace footfall::test
