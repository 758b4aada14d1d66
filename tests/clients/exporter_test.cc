// Debian's Prometheus exporter for Redis.
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

constexpr std::string_view kExporter = "build/unpacked/usr/bin/prometheus-redis-exporter";

class ExporterTest : public testing::Test {
 protected:
  ExporterTest() { server_.Start(); }

  // Starts an exporter, and returns the lines of its first page of metrics.
  Words Scrape(const Words& flags = {}) {
    const ReservedPort port;
    Words argv = {SourcePath(kExporter),
                  "-web.listen-address=127.0.0.1:" + std::to_string(port.number()),
                  "-redis.addr=redis://127.0.0.1:" + std::to_string(server_.port())};
    argv.insert(argv.end(), flags.begin(), flags.end());
    ChildProcess exporter(argv);

    std::optional<Client> http;
    WaitUntil("the exporter listens", [&] {
      try {
        http = Client::OverTcp("127.0.0.1", port.number());
      } catch (const std::system_error&) {
        if (exporter.Running()) return false;
        throw std::runtime_error(argv[0] + " is missing or has failed:\n" + exporter.Output());
      }
      return true;
    });
    http.value().Send("GET /metrics HTTP/1.0\r\n\r\n");
    std::istringstream page(http.value().ReadUntilClosed());
    EXPECT_THAT(exporter.Output(), testing::Not(testing::HasSubstr("level=error")));

    Words lines;
    for (std::string line; std::getline(page, line);) {
      if (line.starts_with("redis_")) lines.push_back(line);
    }
    return lines;
  }

  FootfallProcess server_;
};

TEST_F(ExporterTest, ReportsAHealthyPrimary) {
  const Words metrics = Scrape();
  EXPECT_THAT(metrics, testing::IsSupersetOf({
                           "redis_up 1",
                           R"(redis_exporter_last_scrape_error{err=""} 0)",
                           "redis_connected_clients 1",
                           "redis_config_maxclients 10000",
                           "redis_rdb_last_bgsave_status 1",
                       }));
  // Its own commands must not set off an alert on the rate of errors.
  EXPECT_EQ(server_.Connect().Info("total_error_replies"), "0");
  EXPECT_THAT(metrics, testing::Contains(testing::ContainsRegex(
                           R"(^redis_instance_info.*redis_version="7\.2\.4",role="master")")));
}

TEST_F(ExporterTest, ReportsCommandsErrorsAndKeys) {
  server_.Connect().Pipeline({{"PFADD", "uv", "ann"},
                              {"PFADD", "uv", "bob"},
                              {"EXPIRE", "uv", "9000"},
                              {"INCR", "views"},
                              {"PFADD", "views", "ann"},
                              {"PFCOUNT"}});
  const Words metrics = Scrape();
  EXPECT_THAT(metrics, testing::IsSupersetOf({
                           R"(redis_commands_total{cmd="pfadd"} 3)",
                           R"(redis_commands_failed_calls_total{cmd="pfadd"} 1)",
                           R"(redis_commands_rejected_calls_total{cmd="pfcount"} 1)",
                           R"(redis_errors_total{err="WRONGTYPE"} 1)",
                           R"(redis_db_keys{db="db0"} 2)",
                           R"(redis_db_keys_expiring{db="db0"} 1)",
                       }));
  EXPECT_THAT(metrics, testing::Contains(testing::ContainsRegex("^redis_memory_used_bytes [1-9]")));
}

TEST_F(ExporterTest, ReportsTheCountsOfTheSketchesThatItChecks) {
  server_.Connect().Pipeline({{"PFADD", "uv:home", "ann", "bob", "cy"},
                              {"PFADD", "uv:shop", "ann"},
                              {"INCRBY", "views", "42"}});
  EXPECT_THAT(Scrape({"-check-keys=uv:*,views", "-count-keys=uv:*"}),
              testing::IsSupersetOf({
                  R"(redis_key_size{db="db0",key="uv:home"} 3)",
                  R"(redis_key_size{db="db0",key="uv:shop"} 1)",
                  R"(redis_key_value{db="db0",key="views"} 42)",
                  R"(redis_keys_count{db="db0",key="uv:*"} 2)",
              }));
}

TEST_F(ExporterTest, ListsClients) {
  Client client = server_.Connect();
  client.Run("CLIENT SETNAME web-1");
  EXPECT_THAT(Scrape({"-export-client-list"}),
              testing::Contains(
                  testing::ContainsRegex(R"(^redis_connected_clients_details.*name="web-1")")));
}

}  // namespace
}  // namespace footfall::test
