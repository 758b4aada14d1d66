#include "http/fixture.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST_F(HttpTest, ThePageAndItsFilesComeFromTheProgram) {
  Start();
  const Page page = Get("/?series=uv");
  EXPECT_THAT(page.headers, AllOf(HasSubstr("text/html"), HasSubstr("default-src 'self'")));
  EXPECT_EQ(page.body, ReadFile(SourcePath("src/server/http/page/index.html")));
  EXPECT_THAT(Get("/chart.min.js").headers, AllOf(HasSubstr("200 OK"), HasSubstr("javascript")));
  for (const char* target : {"/none", "/../etc/passwd", "/api", "*"}) {
    EXPECT_EQ(Get(target).status, 404) << target;
  }
}

TEST_F(HttpTest, ThePortIsOffByDefaultAndABusyOneStopsTheStart) {
  const std::string busy = std::to_string(server_.port());
  EXPECT_THAT(server_.FailToStart({"--http-port", busy}), HasSubstr("http-port: cannot listen"));
  server_.Start();
  EXPECT_THAT(server_.process().Output(), Not(HasSubstr("dashboard")));
}

TEST_F(HttpTest, TheListHasEachSeriesOfSketchesOnceAndInOrder) {
  Start();
  std::vector<Words> writes = {{"INCR", "pv:a:20261107"}, {"PFADD", "no-date", "ann"}};
  for (int page = 100; page < 220; ++page) {
    for (const char* end : {"20261106", "2026-11-07", "month:202610"}) {
      writes.push_back({"PFADD", fmt::format("uv:{{Page{}}}:{}", page, end), "ann"});
    }
  }
  server_.Connect().Pipeline(writes);
  EXPECT_THAT(Get("/api/series").body,
              StartsWith(R"({"total":120,"page":1,"pages":3,"series":[{"name":"uv:{Page100}",)"
                         R"("id":"uv:%7BPage100%7D","today":null},{"name":"uv:{Page101}")"));
  EXPECT_THAT(Get("/api/series?page=3").body,
              AllOf(HasSubstr(R"([{"name":"uv:{Page200}")"), HasSubstr("Page219")));
  EXPECT_THAT(Get("/api/series?search=PAGE21").body, StartsWith(R"({"total":10,)"));
  EXPECT_THAT(Get("/api/series?page=4").body, EndsWith("\"series\":[]}\n"));
  EXPECT_EQ(Get("/api/series?page=0").status, 400);
  EXPECT_THAT(Get("/api/series?db=1").body, StartsWith(R"({"total":0,)"));
}

TEST_F(HttpTest, CountsAreThoseOfTheCommands) {
  Start("--series 'uv* count-views yes'");
  Run("UV.ADD uv 2026-11-06 ann bob ann");
  Run("UV.ADD uv 2026-11-08 bob");
  const std::string query = "?series=uv&period=2026-11-06..2026-11-07";
  EXPECT_THAT(Get("/api/report" + query).body,
              StartsWith(R"({"visitors":2,"low":2,"high":2,"views":3,"first-day":"2026-11-06",)"));
  EXPECT_EQ(Get("/api/trend" + query + "&step=week").body,
            R"({"steps":[{"label":"2026-W45","first-day":"2026-11-06","last-day":"2026-11-07",)"
            R"("clipped":true,"visitors":2,"low":2,"high":2,"views":3,"status":"partial"}]})"
            "\n");
  EXPECT_EQ(Get("/api/trend.csv" + query).body,
            "label,first-day,last-day,clipped,visitors,low,high,views,status\r\n"
            "2026-11-06,2026-11-06,2026-11-06,false,2,2,2,3,ok\r\n"
            "2026-11-07,2026-11-07,2026-11-07,false,,,,,missing\r\n");
  EXPECT_THAT(Get("/api/overlap" + query + "&period-b=20261108").body, StartsWith(R"({"both":1,)"));
  EXPECT_THAT(Get("/api/policy?series=uv").body, StartsWith(R"({"match":"uv*",)"));
}

TEST_F(HttpTest, FiltersReachEveryCommandThatTakesThem) {
  Start();
  Run("UV.VISIT uv 2026-11-06 ann page /a/1 utm.source mail");
  Run("UV.VISIT uv 2026-11-06 bob page /a/2 utm.source search");
  Run("UV.VISIT uv 2026-11-06 cyd page /b utm.source mail");
  const std::string query = "?series=uv&period=2026-11-06&where.utm.source=mail";
  EXPECT_THAT(Get("/api/report" + query).body, StartsWith(R"({"visitors":2,)"));
  EXPECT_THAT(Get("/api/report" + query + "&like.page=/a/*").body, StartsWith(R"({"visitors":1,)"));
  EXPECT_THAT(Get("/api/trend" + query + "&where.utm.source=search").body,
              HasSubstr(R"("visitors":3,)"));
  EXPECT_THAT(Get("/api/trend.csv" + query).body, EndsWith(",false,2,2,2,2,ok\r\n"));
  EXPECT_THAT(Get("/api/overlap" + query + "&period-b=2026-11").body,
              AllOf(StartsWith(R"({"both":2,)"), HasSubstr(R"("only-b":0)")));
  EXPECT_THAT(Get("/api/breakdown" + query + "&dimension=page").body,
              AllOf(HasSubstr("/a/1"), Not(HasSubstr("/a/2"))));
}

TEST_F(HttpTest, ABreakdownHasTheCommandsRowsWithTheirBytes) {
  Start();
  for (int view = 0; view < 3; ++view) Run(R"(UV.VISIT uv 2026-11-06 ann page "/\xff")");
  Run("UV.VISIT uv 2026-11-06 ann page /");
  Run("UV.VISIT uv 2026-11-06 bob page /");
  const std::string query = "?series=uv&period=2026-11";
  EXPECT_EQ(Get("/api/dimensions" + query).body,
            R"({"dimensions":[{"name":"page","id":"page","values":2}]})"
            "\n");
  EXPECT_THAT(Get("/api/breakdown" + query + "&dimension=page").body,
              StartsWith(R"({"rows":[{"name":"/","id":"%2F","visitors":2,"views":2,)"));
  EXPECT_EQ(Get("/api/breakdown" + query + "&dimension=page&order=views&limit=1").body,
            R"({"rows":[{"name":"/�","id":"%2F%FF","visitors":1,"views":3,"status":"ok"}]})"
            "\n");
  EXPECT_EQ(Get("/api/breakdown" + query).status, 400);
  EXPECT_EQ(Get("/api/breakdown" + query + "&dimension=page&limit=many").status, 400);
}

TEST_F(HttpTest, TheStatusTellsAnyUserWhatIsWrong) {
  Start("--user 'ann on >pw'");
  const std::string login = "Host: localhost\r\nAuthorization: Basic YW5uOnB3\r\n";
  EXPECT_THAT(Get("/api/status", login).body,
              AllOf(StartsWith(R"({"problem":null,"replica":false,"link-down":false,)"),
                    EndsWith("\"user\":\"ann\",\"needs-password\":true}\n")));
  EXPECT_EQ(Get("/api/files", login).status, 403);
  Run("SET a b");
  Run("CONFIG SET maxmemory 1");
  EXPECT_THAT(Get("/api/status", login).body, StartsWith(R"({"problem":"OOM )"));
  const ReservedPort nowhere;
  Run(fmt::format("REPLICAOF 127.0.0.1 {}", nowhere.number()));
  EXPECT_THAT(Get("/api/status", login).body, HasSubstr(R"("replica":true,"link-down":true,)"));
}

TEST_F(HttpTest, AnErrorHasItsStatusAndTheCommandsWords) {
  Start("--series 'short keep-days 1'");
  Run("SET text:20261107 x");
  Run("PFADD short:20200101 ann");
  Run("UV.POLICY APPLY short");
  const Page bad = Get("/api/trend?series=uv&period=soon");
  EXPECT_EQ(bad.status, 400);
  EXPECT_THAT(bad.body, StartsWith(R"({"error":"ERR invalid period \"soon\")"));
  EXPECT_EQ(Get("/api/report").status, 400);
  EXPECT_EQ(Get("/api/report?series=text&period=20261107").status, 409);
  EXPECT_EQ(Get("/metrics?series=short").status, 200);
  EXPECT_EQ(Get("/api/overlap?series=short&period=7d&period-b=2020").status, 410);
}

TEST_F(HttpTest, AnyNameStaysText) {
  Start();
  Run(R"(UV.ADD "=1+\"a\\\n\xff" * ann)");
  const std::string id = "%3D1%2B%22a%5C%0A%FF";
  EXPECT_THAT(Get("/api/series").body, HasSubstr(R"("name":"=1+\"a\\\n�","id":")" + id));
  EXPECT_THAT(Get("/api/trend.csv?series=" + id).headers,
              HasSubstr(R"(filename="visitors-1-a.csv")"));
  EXPECT_THAT(Get("/api/trend.csv?series=uv:%E9%A6%96&period=2026-11").headers,
              HasSubstr("filename*=UTF-8''uv-%E9%A6%96%202026-11.csv"));
  EXPECT_THAT(Get("/metrics?series=" + id).body,
              HasSubstr(R"(footfall_visitors{db="0",series="=1+\"a\\\n�",period=)"));
}

TEST_F(HttpTest, TheServersFiguresLeaveOutTheDashboardsOwnCommands) {
  Start();
  server_.Connect().Pipeline({{"PFADD", "{a}:1", "x"}, {"PFADD", "{a}:2", "x"}, {"INCR", "b"}});
  EXPECT_THAT(
      Get("/api/slots").body,
      ContainsRegex(
          R"(^\{"slots":\[\{"slot":15495,"keys":2,"example":"\{a\}:[12]"\},\{"slot":3300,)"));
  EXPECT_THAT(
      Get("/api/server").body,
      AllOf(HasSubstr(R"("sketches":2,)"), HasSubstr(R"("role":"master")"),
            HasSubstr(R"("db0":{"keys":3,)"), HasSubstr(R"("total_commands_processed":3,)")));
  EXPECT_THAT(Get("/metrics").body,
              AllOf(HasSubstr("\nfootfall_sketches 2\n"), HasSubstr("\nfootfall_primary 1\n"),
                    HasSubstr("\nfootfall_keys{db=\"0\"} 3\n"),
                    HasSubstr("\nfootfall_commands_total{command=\"pfadd\"} 2\n")));
}

TEST_F(HttpTest, AClustersReplicaAnswersForItsGroup) {
  FootfallProcess primary;
  const std::string flags =
      fmt::format("--cluster-enabled yes --cluster-group a 0-16383 127.0.0.1:{} 127.0.0.1:{}",
                  primary.port(), server_.port());
  const auto status = [&] { return Get("/api/report?series=uv:%7Bhome%7D").status; };
  Start(flags);
  EXPECT_EQ(status(), 503);  // It has no copy yet.
  primary.Start(Split(flags + " --repl-diskless-sync-delay 0"));
  WaitUntil("the replica answers", [&] { return status() == 200; });
}

TEST_F(HttpTest, TheHealthCheckFailsWhenPingWould) {
  const ReservedPort nowhere;
  Start(fmt::format("--replicaof 127.0.0.1 {}", nowhere.number()));
  EXPECT_EQ(Get("/healthz").body, "ok\n");
  Run("CONFIG SET replica-serve-stale-data no");
  const Page page = Get("/healthz");
  EXPECT_EQ(page.status, 503);
  EXPECT_EQ(page.body, "MASTERDOWN\n");
}

}  // namespace
}  // namespace footfall::test
