// Debian's redis-cli and redis-benchmark. The test of --pipe is in tests/integration.
#include <algorithm>
#include <sstream>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/terminal.h"
#include "integration/harness/server_process.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class RedisToolsTest : public testing::Test {
 protected:
  RedisToolsTest() { server_.Start(); }

  Words Command(const std::string& tool, std::string_view arguments) const {
    // The user's preferences and history are neither read nor written.
    return Split("env REDISCLI_RCFILE=/dev/null REDISCLI_HISTFILE=/dev/null " + tool +
                 " -h 127.0.0.1 -p " + std::to_string(server_.port()) + " " +
                 std::string(arguments));
  }

  std::string RunTool(const std::string& tool, std::string_view arguments) const {
    ChildProcess process(Command(tool, arguments));
    EXPECT_EQ(process.Wait(), 0) << process.Output();
    return process.Output();
  }

  // A dense sketch, a sparse one and a counter.
  void AddThreeKeys() const {
    server_.Connect().Pipeline({{"PFADD", "uv:big", "ann"},
                                {"PFDEBUG", "TODENSE", "uv:big"},
                                {"PFADD", "uv:small", "bob", "cy"},
                                {"INCR", "views"}});
  }

  std::string Prompt() const { return "127.0.0.1:" + std::to_string(server_.port()) + "> "; }

  FootfallProcess server_;
};

TEST_F(RedisToolsTest, CliCountsVisitorsAtItsPrompt) {
  for (const char* protocol : {"-2", "-3"}) {
    Terminal cli(Command("redis-cli", protocol));
    cli.ReadThrough(Prompt());
    cli.Type("pfadd uv ann bob\r");
    cli.ReadThrough("(integer) ");
    cli.ReadThrough(Prompt());
    cli.Type("pfcount uv\r");
    cli.ReadThrough("(integer) ");
    EXPECT_EQ(cli.ReadThrough("\r\n"), "2\r\n") << protocol;
  }
}

// If COMMAND DOCS fails, redis-cli quietly shows Redis's help, which has other summaries.
TEST_F(RedisToolsTest, CliHelpIsTheServersOwn) {
  Terminal cli(Command("redis-cli", ""));
  cli.ReadThrough(Prompt());
  cli.Type("help pfcount\r");
  const std::string help = cli.ReadThrough("hyperloglog");
  EXPECT_THAT(help, HasSubstr("key [key ...]"));
  EXPECT_THAT(help, HasSubstr("Estimates the number of distinct elements in the union"));

  cli.ReadThrough(Prompt());
  cli.Type("help @hyperloglog\r");
  cli.ReadThrough("summary:");
  const std::string group = cli.ReadThrough(Prompt());
  EXPECT_THAT(group, HasSubstr("PFMERGE"));
  EXPECT_THAT(group, HasSubstr("UV.TREND"));
  EXPECT_THAT(group, Not(HasSubstr("EXPIRE")));
}

TEST_F(RedisToolsTest, CliCompletesNamesAndHintsAtArguments) {
  Terminal cli(Command("redis-cli", ""));
  cli.ReadThrough(Prompt());
  const auto expect_hint = [&](std::string_view keys, std::string_view hint) {
    constexpr std::string_view kClearLine = "\x15";
    cli.Type(std::string(kClearLine).append(keys));
    EXPECT_THAT(cli.ReadThrough(hint), HasSubstr(Prompt()));
  };
  expect_hint("pfme\t", "destination [source [source ...]]");
  expect_hint("uv.tr\t", "period MINUTE|HOUR|DAY|WEEK|MONTH");
  expect_hint("expire ", "key seconds [NX|XX|GT|LT]");
  expect_hint("client setinfo ", "LIB-NAME name|LIB-VER version");
}

TEST_F(RedisToolsTest, TheGuidesShellExampleSendsADayToAnotherRegion) {
  FootfallProcess other;
  other.Start({"--series", "uv* time-zone Asia/Shanghai keep-days 35 keep-months 13"});
  const std::string script = R"sh(eval "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$0")")sh";
  const std::string guide = SourcePath("docs/guide.md");
  ChildProcess shell({"env", "EU=redis://127.0.0.1:" + std::to_string(server_.port()),
                      "US=redis://127.0.0.1:" + std::to_string(other.port()), "sh", "-ec", script,
                      guide});
  EXPECT_EQ(shell.Wait(), 0);
  EXPECT_EQ(shell.Output(), "OK\nOK\nOK\n3\n");
}

TEST_F(RedisToolsTest, CliScanListsEachMatchingKeyOnce) {
  Client client = server_.Connect();
  Words expected;
  for (int day = 0; day < 200; ++day) {
    expected.push_back("uv:" + std::to_string(day));
    client.Pipeline({{"PFADD", expected.back(), "ann"}, {"INCR", "views:" + std::to_string(day)}});
  }
  Words listed;
  std::istringstream lines(RunTool("redis-cli", "--scan --pattern uv:*"));
  for (std::string line; std::getline(lines, line);) listed.push_back(line);
  EXPECT_THAT(listed, testing::UnorderedElementsAreArray(expected));
}

TEST_F(RedisToolsTest, CliBigkeysFindsTheLongestSketch) {
  AddThreeKeys();
  const std::string report = RunTool("redis-cli", "--bigkeys");
  EXPECT_THAT(report, HasSubstr("Sampled 3 keys"));
  EXPECT_THAT(report, ContainsRegex("Biggest string found [^ ]*uv:big[^ ]* has 12304 bytes"));
}

TEST_F(RedisToolsTest, CliMemkeysAddsUpMemoryUsage) {
  AddThreeKeys();
  std::int64_t total_bytes = 0;
  for (const char* key : {"uv:big", "uv:small", "views"}) {
    total_bytes += server_.Connect().Call({"MEMORY", "USAGE", key}).integer();
  }
  EXPECT_GT(total_bytes, 0);
  EXPECT_THAT(RunTool("redis-cli", "--memkeys"),
              HasSubstr("3 strings with " + std::to_string(total_bytes) + " bytes"));
}

TEST_F(RedisToolsTest, CliStatShowsKeysMemoryClientsAndRequests) {
  AddThreeKeys();
  Terminal cli(Command("redis-cli", "--stat -i 0.01"));
  cli.ReadThrough("connections");
  cli.ReadThrough("\n");
  // The columns are keys, memory, clients, blocked clients, requests and connections.
  EXPECT_THAT(cli.ReadThrough("\n"),
              ContainsRegex(R"(^3 +[1-9][0-9.]*[BKM] +[12] +0 +[4-6] \(\+0\) +2 )"));
}

TEST_F(RedisToolsTest, RedisMigratesKeysWithTheirDeadlines) {
  RedisProcess redis;
  redis.Start();
  Client source = redis.Connect();
  source.Pipeline({{"PFADD", "uv", "ann", "bob"}, {"EXPIRE", "uv", "9000"}, {"INCR", "views"}});
  EXPECT_EQ(source.Run("MIGRATE 127.0.0.1 " + std::to_string(server_.port()) +
                       " \"\" 0 60000 COPY REPLACE KEYS uv views"),
            Ok());
  Client target = server_.Connect();
  EXPECT_EQ(target.Run("MGET uv views"), source.Run("MGET uv views"));
  EXPECT_NEAR(static_cast<double>(target.Run("TTL uv").integer()), 9000, 300);
}

TEST_F(RedisToolsTest, BenchmarkRunsItsOwnTestsWithoutAWarning) {
  const std::string report = RunTool("redis-benchmark", "--csv -n 200 -c 4 -t ping,set,get,incr");
  EXPECT_THAT(report, StartsWith("\"test\",\"rps\""));
  EXPECT_EQ(std::ranges::count(report, '\n'), 6) << report;  // PING is two tests.
  EXPECT_EQ(server_.Connect().Run("GET counter:__rand_int__"), Bulk("200"));
}

TEST_F(RedisToolsTest, BenchmarkPipelinesVisitsOverResp3) {
  RunTool("redis-benchmark", "-3 --dbnum 2 -n 400 -c 4 -P 10 -r 5 PFADD uv __rand_int__");
  Client client = server_.Connect();
  client.Run("SELECT 2");
  EXPECT_EQ(client.Run("PFCOUNT uv"), Integer(5));
}

}  // namespace
}  // namespace footfall::test
