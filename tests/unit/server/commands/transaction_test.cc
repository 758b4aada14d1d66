#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class TransactionTest : public CommandTest {
 protected:
  // Whether a transaction that watches `k` commits after another client has run `commands`.
  bool CommitsAfter(std::initializer_list<const char*> commands) {
    Run("FLUSHALL");
    Run("PFADD k ann");
    EXPECT_EQ(Run("WATCH k missing"), Ok());
    TestClient& other = Connect();
    for (const char* command : commands) EXPECT_NE(other.Run(command).type, '-') << command;
    return Commits();
  }
  bool Commits() {
    Run("MULTI");
    Run("PING");
    return Run("EXEC") == Array({Simple("PONG")});
  }

  const Reply aborted_ = Err("EXECABORT Transaction discarded because of previous errors.");
};

TEST_F(TransactionTest, NothingRunsBeforeExec) {
  EXPECT_EQ(Run("MULTI"), Ok());
  EXPECT_EQ(Run("PFADD uv ann"), Simple("QUEUED"));
  Run("INCR pv");
  Run("DBSIZE");
  EXPECT_EQ(Connect().Run("EXISTS uv pv"), Integer(0));
  EXPECT_EQ(Run("EXEC"), Array({Integer(1), Integer(1), Integer(2)}));
  EXPECT_EQ(Run("EXEC"), Err("ERR EXEC without MULTI"));
}

TEST_F(TransactionTest, AnyRefusalWhileQueueingDoomsItButLaterCommandsAreStillQueued) {
  for (const char* refused : {"PFCOUNT", "PFNOSUCH uv", "CLIENT NOSUCH", "SAVE", "SHUTDOWN"}) {
    Run("MULTI");
    Run("INCR pv");
    EXPECT_EQ(Run(refused).type, '-');
    EXPECT_EQ(Run("INCR pv"), Simple("QUEUED"));
    EXPECT_EQ(Run("EXEC"), aborted_);
  }
  EXPECT_EQ(Run("EXISTS pv"), Integer(0));
}

TEST_F(TransactionTest, NestingIsAnErrorThatLeavesItStanding) {
  Run("MULTI");
  Run("INCR pv");
  EXPECT_EQ(Run("MULTI"), Err("ERR MULTI calls can not be nested"));
  EXPECT_EQ(Run("WATCH pv"), Err("ERR WATCH inside MULTI is not allowed"));
  EXPECT_EQ(Run("EXEC"), Array({Integer(1)}));
}

TEST_F(TransactionTest, AFailureWhileRunningDoesNotStopTheRest) {
  Run("MULTI");
  Run("SET k text");
  Run("INCR k");
  Run("SELECT 3");
  Run("INCR k");
  EXPECT_EQ(Run("EXEC"), Array({Ok(), kNotAnInteger, Ok(), Integer(1)}));
  EXPECT_EQ(Run("GET k"), Bulk("1"));
}

TEST_F(TransactionTest, DiscardResetAndABadExecForgetEverything) {
  for (const char* ending : {"DISCARD", "RESET", "EXEC now"}) {
    Run("WATCH k");
    Run("SET k 1");
    Run("MULTI");
    Run("INCR pv");
    Run(ending);
    EXPECT_TRUE(Commits()) << ending;
  }
  EXPECT_EQ(Run("EXISTS pv"), Integer(0));
}

TEST_F(TransactionTest, EveryKindOfChangeTripsAWatch) {
  for (const char* change :
       {"PFADD k bob", "PFMERGE k", "SET k v", "APPEND k x", "DEL k", "EXPIRE k 9", "RENAME k j",
        "MOVE k 1", "COPY k missing", "INCR missing", "FLUSHDB", "FLUSHALL", "SWAPDB 0 1",
        "EVAL \"return redis.call('DEL', 'k')\" 0"}) {
    EXPECT_FALSE(CommitsAfter({change})) << change;
  }
  EXPECT_FALSE(CommitsAfter({"SET missing 1", "DEL missing"}));
}

TEST_F(TransactionTest, WhatLeavesTheKeyAsItWasDoesNotTripAWatch) {
  EXPECT_TRUE(CommitsAfter({"PFADD k ann", "PFCOUNT k", "SETNX k v", "PERSIST k", "DEL missing"}));
  EXPECT_TRUE(CommitsAfter({"SELECT 1", "SET k v", "SWAPDB 1 2", "SWAPDB 0 0", "FLUSHDB"}));
}

TEST_F(TransactionTest, AWatchStaysWithItsDatabaseNumberAcrossASwap) {
  Run("SET {k}other v");
  Run("SWAPDB 0 1");
  Run("SELECT 1");
  Run("WATCH k");
  Run("SET k v");
  EXPECT_FALSE(Commits());
}

TEST_F(TransactionTest, ExpiryTripsAWatchOnlyIfItComesAfterIt) {
  Run("SET k v PX 10");
  Run("WATCH k");
  clock().Advance(11ms);
  EXPECT_FALSE(Commits());

  Run("SET k v PX 10");
  clock().Advance(11ms);
  Run("WATCH k");
  EXPECT_TRUE(Commits());
}

TEST_F(TransactionTest, AWatcherMayLeave) {
  TestClient& watcher = Connect();
  watcher.Run("WATCH k k");
  EXPECT_EQ(Info("watching_clients"), "1");
  Disconnect(watcher);
  EXPECT_EQ(Run("SET k v"), Ok());
  EXPECT_EQ(Info("watching_clients"), "0");
}

TEST_F(TransactionTest, SlotsAreCheckedAcrossItsCommands) {
  Configure("check-slots", "yes");
  Run("MULTI");
  Run("INCR {a}pv");
  Run("INCR {b}pv");
  EXPECT_EQ(Run("EXEC"), Err("CROSSSLOT Keys in request don't hash to the same slot"));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
}

}  // namespace
}  // namespace footfall::test
