#include <filesystem>
#include <string>

#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class ConfigTest : public CommandTest {
 protected:
  Words Get(const std::string& patterns) { return Run("CONFIG GET " + patterns).strings(); }

  static Reply Failure(const std::string& name, const std::string& reason) {
    return Err("ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + reason);
  }
};

TEST_F(ConfigTest, GetGivesEachMatchingNameOnce) {
  EXPECT_EQ(Get("databases DATA* *read-only"),
            (Words{"databases", "16", "replica-read-only", "yes", "slave-read-only", "yes"}));
  EXPECT_EQ(Get("Timeout"), (Words{"Timeout", "0"}));
  EXPECT_EQ(Get("nothing '' user"), Words{});
}

TEST_F(ConfigTest, GetIsAMapInResp3) {
  Run("HELLO 3");
  EXPECT_EQ(Run("CONFIG GET appendonly"),
            (Reply{.type = '%', .elements = {Bulk("appendonly"), Bulk("no")}}));
}

TEST_F(ConfigTest, FeaturesThatClientsProbeForAreOff) {
  EXPECT_EQ(Run("CONFIG SET notify-keyspace-events ''"), Ok());
  EXPECT_EQ(Get("cluster-enabled notify-*"),
            (Words{"notify-keyspace-events", "", "cluster-enabled", "no"}));
}

TEST_F(ConfigTest, DirIsAbsolute) {
  Configure("dir", ".");
  EXPECT_EQ(Get("dir"), (Words{"dir", std::filesystem::current_path()}));
}

TEST_F(ConfigTest, SetChangesEveryPairOrNone) {
  EXPECT_EQ(Run("CONFIG SET timeout 7 LUA-time-limit 8 save '9 1'"), Ok());
  EXPECT_EQ(Run("CONFIG SET timeout 1 requirepass x rdbcompression maybe"),
            Failure("rdbcompression", "argument must be yes or no"));
  EXPECT_EQ(Get("timeout busy-* save"),
            (Words{"timeout", "7", "busy-reply-threshold", "8", "save", "9 1"}));
  EXPECT_THAT(Run("AUTH x").text, testing::HasSubstr("without any password"));
}

TEST_F(ConfigTest, SetRefusesWhatItCannotChange) {
  EXPECT_EQ(Run("CONFIG SET timeout 1 save"), kSyntaxError);
  EXPECT_EQ(Run("CONFIG SET user x"),
            Err("ERR Unknown option or number of arguments for CONFIG SET - 'user'"));
  EXPECT_EQ(Run("CONFIG SET timeout 1 Timeout 2"), Failure("Timeout", "duplicate parameter"));
  EXPECT_EQ(Run("CONFIG SET enable-debug-command yes"),
            Failure("enable-debug-command", "can't set immutable config"));
  EXPECT_EQ(
      Run("CONFIG SET replica-read-only no"),
      Failure("replica-read-only", "argument must be yes, as Footfall has no writable replicas"));
}

TEST_F(ConfigTest, AnUnknownNameIsHiddenIfItMayBeASecret) {
  const std::string start = "ERR Unknown option or number of arguments for CONFIG SET - ";
  EXPECT_EQ(Run("CONFIG SET requirepass my sesame x"), Err(start + "'...' (name number 2)"));
  EXPECT_EQ(Run("CONFIG SET requirepass=sesame x"), Err(start + "'requirepass...'"));
  EXPECT_EQ(Run("CONFIG SET timeout 1 requirepas sesame"), Err(start + "'requirepas'"));
}

TEST_F(ConfigTest, APathChangesOnlyIfTheOperatorAllowsIt) {
  const Reply refusal = Failure("dbfilename", "can't set protected config");
  EXPECT_EQ(Run("CONFIG SET dbfilename uv.rdb"), refusal);
  Configure("enable-protected-configs", "local");
  Configure("protected-mode", "no");
  EXPECT_EQ(Connect(/*is_local=*/false).Run("CONFIG SET dbfilename uv.rdb"), refusal);
  EXPECT_EQ(Run("CONFIG SET dbfilename uv.rdb"), Ok());
}

TEST_F(ConfigTest, AChangeHoldsFromTheNextCommand) {
  EXPECT_EQ(Run("CONFIG SET hll-sparse-max-bytes 0 requirepass sesame"), Ok());
  Run("PFADD uv ann");
  EXPECT_EQ(Run("STRLEN uv"), Integer(12304));
  EXPECT_THAT(Run("AUTH other").text, testing::StartsWith("WRONGPASS"));
  EXPECT_EQ(Run("AUTH sesame"), Ok());
}

TEST_F(ConfigTest, TheSlowLogShowsValuesButNoSecret) {
  Run("CONFIG SET slowlog-log-slower-than 0");
  Run("CONFIG SET timeout 7351");
  Run("CONFIG SET timeout 1 REQUIREPASS sesame");
  Run("CONFIG SET requirepas sesame");
  Run("CONFIG SET timeout tls-key-file-pass sesame");
  EXPECT_THAT(
      testing::PrintToString(Run("SLOWLOG GET")),
      testing::AllOf(testing::HasSubstr("7351"), testing::Not(testing::HasSubstr("sesame"))));
}

TEST_F(ConfigTest, ResetStatClearsTheCounts) {
  Run("GET missing");
  EXPECT_EQ(Info("keyspace_misses"), "1");
  EXPECT_EQ(Run("CONFIG RESETSTAT"), Ok());
  EXPECT_EQ(Info("keyspace_misses"), "0");
}

TEST_F(ConfigTest, RewriteFailsWithoutAbortingItsTransaction) {
  Run("MULTI");
  EXPECT_EQ(Run("CONFIG REWRITE"), Simple("QUEUED"));
  Run("PING");
  EXPECT_EQ(Run("EXEC"),
            Array({Err("ERR The server is running without a config file"), Simple("PONG")}));
}

}  // namespace
}  // namespace footfall::test
