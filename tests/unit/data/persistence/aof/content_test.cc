// What commands write to the log, and what replaying it gives.
#include <algorithm>
#include <random>
#include <set>

#include <fmt/format.h>

#include "data/transfer/dump.h"
#include "formats/rdb/dump.h"
#include "server/dispatch/command_table.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/rows/visit.h"
#include "unit/data/persistence/aof/fixture.h"

namespace footfall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class LogContentTest : public LogTest {
 protected:
  void SetUp() override { Start(); }

  // What has been logged since the last call, a command to a string.
  std::vector<std::string> Logged() {
    EXPECT_EQ(server_->services().persistence.aof().Flush(), absl::OkStatus());
    const std::string file = disk_->Content(kFirstIncrement);
    std::string_view rest = std::string_view{file}.substr(std::exchange(seen_bytes_, file.size()));
    std::vector<std::string> commands;
    while (!rest.empty()) {
      if (rest[0] == '#') {
        rest.remove_prefix(rest.find('\n') + 1);
      } else {
        commands.push_back(fmt::format("{}", fmt::join(TakeReply(rest).value().strings(), " ")));
      }
    }
    return commands;
  }
  std::vector<std::string> LoggedBy(std::string_view line) {
    Logged();
    Run(line);
    return Logged();
  }

  void ExpectRestartToChangeNothing() {
    const Contents before = ContentsOf(*server_);
    Start();
    EXPECT_EQ(ContentsOf(*server_), before);
  }

  std::size_t seen_bytes_ = 0;
};

TEST_F(LogContentTest, DeadlinesAreAbsolute) {
  EXPECT_THAT(LoggedBy("SET k v EX 10 NX GET"),
              ElementsAre("SELECT 0", "SET k v PXAT 1800000010000"));
  EXPECT_THAT(LoggedBy("EXPIRE k 20 GT"), ElementsAre("PEXPIREAT k 1800000020000"));
  EXPECT_THAT(LoggedBy("GETEX k PX 5"), ElementsAre("PEXPIREAT k 1800000000005"));
  EXPECT_THAT(LoggedBy("GETEX k PERSIST"), ElementsAre("PERSIST k"));
  EXPECT_THAT(LoggedBy("EXPIRE k -1"), ElementsAre("DEL k"));
}

TEST_F(LogContentTest, WhatChangesNothingIsNotLogged) {
  Run("PFADD uv ann");
  Run("SET k v");
  for (const char* line : {"PFADD uv ann", "PFCOUNT uv", "SET k w NX", "DEL none", "INCR k",
                           "EXPIRE none 1", "PERSIST k", "GETEX k", "RENAME k k", "GET k"}) {
    EXPECT_THAT(LoggedBy(line), IsEmpty()) << line;
  }
}

TEST_F(LogContentTest, NoVisitorReachesTheDisk) {
  Run("PFADD uv visitor-ann visitor-bob");
  Run("EVAL \"redis.call('pfadd', 'uv', 'visitor-cy', ARGV[1])\" 0 visitor-di");
  EXPECT_THAT(disk_->Content(kFirstIncrement), Not(HasSubstr("visitor")));
  Start();
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(4));
  EXPECT_EQ(Run("PFADD uv visitor-ann visitor-bob visitor-cy visitor-di"), Integer(0));
}

TEST_F(LogContentTest, ATransactionOrScriptIsOneBlock) {
  for (const char* line : {"MULTI", "INCR a", "GET a", "SELECT 2", "INCR b", "EXEC"}) Run(line);
  EXPECT_THAT(Logged(), ElementsAre("SELECT 0", "MULTI", "INCR a", "SELECT 2", "INCR b", "EXEC"));
  EXPECT_THAT(LoggedBy("EVAL \"redis.call('incr', 'c') redis.call('incr', 'd') error()\" 0"),
              ElementsAre("MULTI", "incr c", "incr d", "EXEC"));
}

TEST_F(LogContentTest, AKeyThatExpiresIsDeleted) {
  Run("SET read v PX 1");
  Run("SET unread v PX 1");
  clock_.Advance(2s);
  EXPECT_THAT(LoggedBy("GET read"), ElementsAre("DEL read"));
  server_->ExpireKeys();
  EXPECT_THAT(Logged(), ElementsAre("DEL unread"));
}

TEST_F(LogContentTest, NoKeyExpiresDuringAReplay) {
  for (const char* line : {"SET based 1 EX 5", "PFADD day ann", "EXPIRE day 5"}) Run(line);
  Rewrite();
  for (const char* line : {"PERSIST based", "PFMERGE week day", "SET gone 1 EX 5", "INCR gone"}) {
    Run(line);
  }
  clock_.Advance(1h);
  Start();
  EXPECT_EQ(Run("GET based"), Bulk("1"));
  EXPECT_EQ(Run("PFCOUNT week"), Integer(1));
  EXPECT_EQ(Run("EXISTS day gone"), Integer(0));
}

TEST_F(LogContentTest, ASketchThatIsEditedAsBytesIsLoggedWhole) {
  Run("CONFIG SET hll-sparse-max-bytes 0");
  Run("PFADD uv ann");
  Run("SETRANGE uv 100 x");
  ExpectRestartToChangeNothing();
}

TEST_F(LogContentTest, LoadedScriptsSurviveRestartsAndRewritesUntilFlushed) {
  const std::string sha = Run("SCRIPT LOAD 'return 7'").text;
  EXPECT_THAT(LoggedBy("SCRIPT LOAD 'return 7'"), IsEmpty());
  Start();
  EXPECT_EQ(Run("EVALSHA " + sha + " 0"), Integer(7));
  Rewrite();
  Start();
  EXPECT_EQ(Run("EVALSHA " + sha + " 0"), Integer(7));
  Run("SCRIPT FLUSH");
  Start();
  EXPECT_EQ(Run("SCRIPT EXISTS " + sha), Array({Integer(0)}));
}

TEST_F(LogContentTest, EvictionsAreLogged) {
  Run("CONFIG SET maxmemory 20kb maxmemory-policy allkeys-random");
  for (int i = 0; i < 500; ++i) Run(fmt::format("SET key{} 1", i));
  EXPECT_NE(Info("evicted_keys"), "0");
  Run("CONFIG SET maxmemory 0");
  Logged();
  ExpectRestartToChangeNothing();
}

// K is a key, V a value, N a small number, E several visitors, S a sketch, R rows, P a DUMP payload
// and D the dump of a day.
constexpr std::string_view kWriteTemplates[] = {
    "PFADD K E",
    "PFADD K E",
    "PFADD K",
    "PFMERGE K K K",
    "PFCOUNT K",
    "UV.ADD K 2027-01-15 V E",
    "UV.VISIT K 2027-01-15 V page E",
    "UV.MERGE K 2027-01-15 S",
    "UV.DEL K 7d",
    "UV.IMPORT K 2027-01-15 'UTC 0 0' S N R TIMED",
    "UV.REPLACE K 2027-01-15 'UTC 0 0' S N R UNTIMED",
    "UV.RENAME K K",
    "UV.RESTORE K D",
    "UV.POLICY SET K keep-days 1 all-time yes count-views yes",
    "UV.POLICY APPLY K",
    "UV.POLICY DEL K",
    "PFDEBUG TODENSE K",
    "SET K V",
    "SET K V EX N",
    "SET K V XX PX N",
    "SET K V KEEPTTL",
    "SET K V PXAT N",
    "SETNX K V",
    "SETEX K N V",
    "PSETEX K N V",
    "GETSET K V",
    "GETDEL K",
    "GETEX K EX N",
    "GETEX K PERSIST",
    "MSET K V K V",
    "MSETNX K V K V",
    "APPEND K V",
    "SETRANGE K N V",
    "INCR K",
    "DECR K",
    "INCRBY K N",
    "DECRBY K N",
    "INCRBYFLOAT K 0.1",
    "DEL K K",
    "UNLINK K",
    "RENAME K K",
    "RENAMENX K K",
    "COPY K K DB N REPLACE",
    "MOVE K N",
    "EXPIRE K N",
    "PEXPIRE K N LT",
    "EXPIREAT K N",
    "PEXPIREAT K 1800000100000",
    "PERSIST K",
    "RESTORE K N P REPLACE",
    "RESTORE-ASKING K N P",
    "SWAPDB N N",
    "SELECT N",
    "FLUSHDB",
    "FLUSHALL",
    "RANDOMKEY",
    "WATCH K",
    "MULTI",
    "EXEC",
    "EXEC",
    "EXEC",
};

Words FillTemplate(std::string_view pattern, std::mt19937_64& random) {
  Words words;
  for (const std::string& word : Split(pattern)) {
    if (word == "E") {
      for (auto count = random() % 900; count > 0; --count)
        words.push_back(std::to_string(random()));
    } else if (word == "S") {
      hll::Sketch sketch;
      sketch.Raise(hll::Hash(std::to_string(random())), /*sparse_max_bytes=*/3000);
      words.push_back(hll::Encode(sketch));
    } else if (word == "R") {
      rows::Visit{hll::Hash(std::to_string(random())), {{"page", "/"}}}.AppendTo(
          words.emplace_back());
    } else if (word == "D") {
      series::Dump dump{.span = series::ParseSpan("2027-01-15")};
      dump.keys.push_back({.value = keyspace::Value(hll::Sketch())});
      words.push_back(dump.Encode());
    } else if (word == "P") {
      words.push_back(rdb::EncodeDump("restored", false));
    } else if (word.size() == 1) {
      words.push_back((word == "K" ? "k" : "") + std::to_string(random() % (word == "N" ? 3 : 4)));
    } else {
      words.push_back(word);
    }
  }
  return words;
}

TEST_F(LogContentTest, TheTemplatesCoverEveryWriteCommand) {
  std::set<const dispatch::Command*> covered;
  const dispatch::CommandTable& table = server_->services().table;
  for (const std::string_view pattern : kWriteTemplates) {
    const Words words = Split(pattern);
    covered.insert(
        table.Resolve(std::vector<std::string_view>(words.begin(), words.end())).command);
  }
  for (const dispatch::Command& command : table.all()) {
    // What those log is replayed in tests/cluster, which kills the nodes of a move.
    if (command.group == "cluster") continue;
    EXPECT_TRUE(!command.Is(dispatch::kWrite) || covered.contains(&command)) << command.name;
  }
}

TEST_F(LogContentTest, AnySequenceOfWritesReplaysToTheSameData) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 400 / kThinning && !HasFailure(); ++round) {
    for (int step = 0; step < 20; ++step) {
      client_->RunWords(
          FillTemplate(kWriteTemplates[random() % std::size(kWriteTemplates)], random));
      clock_.Advance(std::chrono::milliseconds(random() % 400));
      if (random() % 16 == 0) server_->ExpireKeys();
    }
    Run("EXEC");
    SCOPED_TRACE(round);
    ExpectRestartToChangeNothing();
    Rewrite();
  }
}

}  // namespace
}  // namespace footfall::test
