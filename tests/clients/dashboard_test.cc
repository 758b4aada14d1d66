// The dashboard in headless Chromium, and the metrics under Prometheus's own checker.
#include <chrono>
#include <string>
#include <thread>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "integration/harness/server_process.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

constexpr std::string_view kBrowserSuite = "tests/clients/python/dashboard_test.py";
constexpr std::string_view kPromtool = "build/unpacked/usr/bin/promtool";

class DashboardTest : public testing::Test {
 protected:
  DashboardTest() {
    server_.Start(Split(fmt::format(
        "--bind 127.0.0.1 --http-port {} --appendonly yes --series 'uv* keep-days 35 keep-weeks 13 "
        "keep-months 13 count-views yes'",
        http_port_.number())));
  }

  ReservedPort http_port_;
  FootfallProcess server_;
};

TEST_F(DashboardTest, ThePagesWorkInChromium) {
  ChildProcess suite({"env", fmt::format("FOOTFALL_PORT={}", server_.port()),
                      fmt::format("FOOTFALL_HTTP_PORT={}", http_port_.number()), "/usr/bin/python3",
                      SourcePath(kBrowserSuite)});
  // On a busy machine a browser may outlast the harness's patience. CTest still has a limit.
  while (suite.Running()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  ASSERT_EQ(suite.Wait(), 0) << suite.Output();
  EXPECT_THAT(suite.Output(), testing::ContainsRegex("Ran [1-9]"));
}

TEST_F(DashboardTest, PromtoolAcceptsTheMetrics) {
  server_.Connect().Pipeline({{"UV.ADD", "uv:\"\\\n\xff", "*", "ann"}, {"NONE"}});
  Client http = Client::OverTcp("127.0.0.1", http_port_.number());
  http.Send("GET /metrics?series=uv:%22%5C%0A%FF HTTP/1.0\r\n\r\n");
  const std::string page = http.ReadUntilClosed();
  EXPECT_THAT(page, testing::HasSubstr("footfall_visitors{"));
  const std::filesystem::path file = server_.directory() / "metrics";
  WriteFile(file, page.substr(page.find("\r\n\r\n") + 4));

  ChildProcess promtool({SourcePath(kPromtool), "check", "metrics"}, file);
  EXPECT_EQ(promtool.Wait(), 0);
  EXPECT_EQ(promtool.Output(), "");
}

}  // namespace
}  // namespace footfall::test
