#include "tools/demo/demo.h"

#include <chrono>
#include <cstdint>
#include <future>
#include <sstream>
#include <string>
#include <string_view>

#include <absl/time/time.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"
#include "support/fake_clock.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class DemoTest : public testing::Test {
 protected:
  static Words Command(int port, std::string_view flags) {
    Words argv = {"env", "-u", "REDISCLI_AUTH", ProgramPath(), "demo", "-p", std::to_string(port)};
    for (const std::string& flag : Split(flags)) argv.push_back(flag);
    return argv;
  }

  // Returns what was printed.
  static std::string Demo(int port, std::string_view flags, int status = 0) {
    ChildProcess program(Command(port, flags));
    EXPECT_EQ(program.Wait(), status) << program.Output();
    return program.Output();
  }
  std::string Demo(std::string_view flags, int status = 0) {
    return Demo(server_.port(), flags, status);
  }

  // As if it were run that long before the test began.
  std::string FillAgo(std::chrono::hours ago, int days, std::int64_t database = 0) {
    FakeClock clock;
    clock.Jump(std::chrono::milliseconds(began_ms_ - clock.NowMillis()) - ago);
    std::ostringstream out;
    const demo::Options options = {
        .days = days,
        .fill_only = true,
        .server = {.port = static_cast<std::uint16_t>(server_.port()), .database = database}};
    EXPECT_EQ(demo::Run(options, clock, out), absl::OkStatus());
    return out.str();
  }

  std::string DateAgo(std::chrono::hours ago, const char* format = "%Y-%m-%d") const {
    return absl::FormatTime(format, absl::FromUnixMillis(began_ms_) - absl::Hours(ago.count()),
                            absl::UTCTimeZone());
  }

  Reply Run(std::string_view command, int database = 0) {
    Client client = server_.Connect();
    client.Call({"SELECT", std::to_string(database)});
    return client.Run(command);
  }

  static constexpr std::chrono::hours kDay{24};
  const std::int64_t began_ms_ = SystemClock().NowMillis();
  FootfallProcess server_;
};

TEST_F(DemoTest, FillsEveryDimensionAndHourWhateverTheWiderPolicy) {
  server_.Start({"--series", "uv* time-zone Asia/Kolkata keep-days 1 max-values 2"});
  EXPECT_THAT(Demo("--fill-only --days 4"), HasSubstr("again with --http-port 8080"));

  EXPECT_EQ(Run("UV.TOP uv:{demo}* all ORDER VIEWS").elements.size(), 4);
  for (const char* question :
       {"UV.BREAKDOWN uv:{demo}:shop 4d page", "UV.BREAKDOWN uv:{demo}:shop 4d source",
        "UV.BREAKDOWN uv:{demo}:shop 4d country", "UV.BREAKDOWN uv:{demo}:shop 4d device",
        "UV.TREND uv:{demo}:shop 3d@yesterday DAY", "UV.TREND uv:{demo}:shop 2d@yesterday HOUR"}) {
    const Reply rows = Run(question);
    ASSERT_FALSE(rows.elements.empty()) << question << rows;
    for (const Reply& row : rows.elements) {
      EXPECT_NE(row.elements.at(0).text, "(other)") << question;
      EXPECT_EQ(row.elements.at(3).text, "ok") << question;
    }
  }
  EXPECT_GT(Run("UV.COUNT uv:{demo}:shop 120m").integer(), 0);
  EXPECT_EQ(Run("UV.INFO uv:home").elements.at(1).text, "uv*");
}

TEST_F(DemoTest, HasExactNewVisitorsAndAFunnelThatNarrows) {
  server_.Start();
  Demo("--fill-only --days 4");

  const Reply newcomers = Run("UV.NEW uv:{demo}:shop yesterday");
  EXPECT_GT(newcomers.elements.at(1).integer(), 500);
  EXPECT_EQ(newcomers.elements.at(3), newcomers.elements.at(5));
  const Reply funnel =
      Run("UV.FUNNEL uv:{demo}:shop 4d page / /product/trail-shoes /cart /checkout");
  ASSERT_EQ(funnel.elements.size(), 4) << funnel;
  std::int64_t before = INT64_MAX;
  for (const Reply& step : funnel.elements) {
    const std::int64_t visitors = step.elements.at(1).integer();
    EXPECT_TRUE(visitors > 0 && visitors < before) << funnel;
    EXPECT_EQ(step.elements.at(2), step.elements.at(3));
    before = visitors;
  }
}

TEST_F(DemoTest, TakesTheIdKeyOfAWiderPolicy) {
  const TempDirectory files;
  const std::string key = files.path() / "key";
  WriteFile(key, std::string(32, 'a'));
  server_.Start({"--series", "uv* id-key-file " + key});
  EXPECT_THAT(Demo("--fill-only --days 2", 1), HasSubstr("give that key with --id-key-file"));
  Demo("--fill-only --days 2 --id-key-file " + key);
  EXPECT_GT(Run("UV.COUNT uv:{demo}:shop 2d").integer(), 500);
}

TEST_F(DemoTest, LaterRunsGiveWhatOneRunWouldHave) {
  server_.Start();
  FillAgo(4 * kDay, 2);
  EXPECT_THAT(FillAgo(4 * kDay, 2), testing::ContainsRegex("shop +0 views added"));
  FillAgo(kDay, 2);
  FillAgo(2 * kDay, 2);
  FillAgo(kDay, 5, 1);

  const std::string period = DateAgo(5 * kDay) + ".." + DateAgo(kDay);
  for (const char* rest : {"TREND uv:{demo}:shop {} DAY", "TREND uv:{demo}:app {} HOUR",
                           "BREAKDOWN uv:{demo}:blog {} page"}) {
    std::string question = std::string("UV.") + rest;
    question.replace(question.find("{}"), 2, period);
    EXPECT_GE(Run(question).elements.size(), 5) << question;
    EXPECT_EQ(Run(question), Run(question, 1)) << question;
  }
}

TEST_F(DemoTest, RemovesItsOwnDataAndNoOther) {
  server_.Start({"--series", "uv* keep-days 35"});
  Run("UV.ADD uv:home * ann");
  const Reply keys = Run("KEYS *");
  const Reply policies = Run("UV.POLICY LIST");
  FillAgo(kDay, 2);
  FillAgo(kDay, 2, 3);

  EXPECT_THAT(Demo("--remove"), HasSubstr("in database 3.\nRemoved 4 series.\n"));
  EXPECT_EQ(Run("KEYS *"), keys);
  EXPECT_EQ(Run("UV.COUNT uv:{demo}:shop all", 3).type, ':');
  EXPECT_EQ(Demo("--remove -n 3"), "Removed 4 series and the demo's policy.\n");
  EXPECT_EQ(Run("UV.POLICY LIST"), policies);
  EXPECT_EQ(Demo("--remove"), "Removed 0 series.\n");
}

TEST_F(DemoTest, LeavesAloneASeriesThatHasOneOfItsNames) {
  server_.Start();
  for (const std::string name : {"uv:{demo}", "uv:{demo}:shop"}) {
    for (const int database : {0, 2}) {
      Run(fmt::format("UV.ADD {} * ann", name), database);
      EXPECT_THAT(Demo("--fill-only", 1),
                  HasSubstr(fmt::format("\"{}\" in database {} is not its own", name, database)));
      EXPECT_THAT(Demo("--remove"), HasSubstr("which is not the demo's"));
      EXPECT_EQ(Run(fmt::format("UV.COUNT {} all", name), database), Integer(1));
      EXPECT_EQ(Run("UV.POLICY LIST"), Array({}));
      Run("FLUSHALL");
    }
  }
}

TEST_F(DemoTest, PassesOverADayToWhichSomebodyElseHasAdded) {
  server_.Start();
  FillAgo(2 * kDay, 2);
  Run(fmt::format("UV.VISIT uv:{{demo}}:shop {} ann page /", DateAgo(2 * kDay)));
  EXPECT_THAT(FillAgo(kDay / 24, 2), HasSubstr(DateAgo(2 * kDay) + " that are not the demo's"));
  EXPECT_GT(Run("UV.COUNT uv:{demo}:shop " + DateAgo(kDay)).integer(), 500);
}

TEST_F(DemoTest, StaysLiveThroughARestartAndStopsOnceItIsRemoved) {
  server_.Start();
  FakeClock clock;
  const std::chrono::milliseconds began(began_ms_);
  const auto morning = began - began % kDay - kDay + std::chrono::hours(9);
  clock.Jump(morning - std::chrono::milliseconds(clock.NowMillis()));
  const demo::Options options = {.days = 1,
                                 .tick = std::chrono::milliseconds(10),
                                 .server = {.port = static_cast<std::uint16_t>(server_.port())}};
  std::ostringstream out;
  std::future<absl::Status> live =
      std::async(std::launch::async, [&] { return Unshared(demo::Run(options, clock, out)); });

  const std::string views_of_last_site = "GET pv:{demo}:app:" + DateAgo(kDay, "%Y%m%d");
  const auto pass_time = [&] {
    const Reply before = Run(views_of_last_site);
    clock.Advance(std::chrono::hours(3));
    WaitUntil("views are added", [&] { return Run(views_of_last_site) != before; });
  };
  WaitUntil("the day is filled", [&] { return Run(views_of_last_site) != Null(); });
  pass_time();
  server_.Restart();
  pass_time();
  Run("UV.DEL uv:{demo}:shop all");
  clock.Advance(std::chrono::hours(3));

  EXPECT_THAT(std::string(Message(live.get())), HasSubstr("has been removed"));
  EXPECT_THAT(out.str(), HasSubstr("trying again\n"));
  EXPECT_THAT(out.str(), HasSubstr("Live again.\n"));
}

TEST_F(DemoTest, LogsInAndNamesTheDashboard) {
  const ReservedPort http;
  server_.Start({"--requirepass", "secret", "--http-port", std::to_string(http.number())});
  EXPECT_THAT(Demo("", 1), HasSubstr("needs a password"));
  const std::string said = Demo("--fill-only --days 1 -a secret -n 2");
  EXPECT_THAT(said, HasSubstr(fmt::format("http://127.0.0.1:{}/?db=2\n", http.number())));
  EXPECT_THAT(said, Not(HasSubstr("secret")));
}

TEST_F(DemoTest, SaysHowToStartAServer) {
  const int port = server_.port();
  EXPECT_EQ(Demo("", 1),
            fmt::format("footfall: no server is at 127.0.0.1:{0}; start one in another terminal: "
                        "{1} --port {0} --http-port 8080\n",
                        port, std::string(ProgramPath())));
  RedisProcess redis;
  redis.Start();
  EXPECT_THAT(Demo(redis.port(), "", 1), HasSubstr("is not a Footfall server"));
  EXPECT_THAT(Demo("--days 0", 1), HasSubstr("not a number from 1 to 366"));
}

}  // namespace
}  // namespace footfall::test
