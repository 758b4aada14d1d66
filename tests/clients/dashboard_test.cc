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

constexpr std::string_view kBrowserSuite = "tests/clients/python/dashboard";
constexpr std::string_view kPromtool = "build/unpacked/usr/bin/promtool";

// The suite starts its own servers, since it freezes and restarts some.
TEST(DashboardTest, ThePagesWorkInChromium) {
  ChildProcess suite({"env", "FOOTFALL_PROGRAM=" + ProgramPath(), "/usr/bin/python3", "-B", "-m",
                      "unittest", "discover", "-s", SourcePath(kBrowserSuite), "-p", "*_test.py"});
  // On a busy machine a browser may outlast the harness's patience. CTest still has a limit.
  while (suite.Running()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  ASSERT_EQ(suite.Wait(), 0) << suite.Output();
  EXPECT_THAT(suite.Output(), testing::ContainsRegex("Ran [1-9]"));
}

TEST(DashboardTest, PromtoolAcceptsTheMetrics) {
  const ReservedPort http_port;
  FootfallProcess server;
  server.Start(
      Split(fmt::format("--bind 127.0.0.1 --http-port {} --appendonly yes", http_port.number())));
  server.Connect().Pipeline({{"UV.ADD", "uv:\"\\\n\xff", "*", "ann"}, {"NONE"}});
  Client http = Client::OverTcp("127.0.0.1", http_port.number());
  http.Send("GET /metrics?series=uv:%22%5C%0A%FF HTTP/1.0\r\n\r\n");
  const std::string page = http.ReadUntilClosed();
  EXPECT_THAT(page, testing::HasSubstr("footfall_visitors{"));
  const std::filesystem::path file = server.directory() / "metrics";
  WriteFile(file, page.substr(page.find("\r\n\r\n") + 4));

  ChildProcess promtool({SourcePath(kPromtool), "check", "metrics"}, file);
  EXPECT_EQ(promtool.Wait(), 0);
  EXPECT_EQ(promtool.Output(), "");
}

}  // namespace
}  // namespace footfall::test
