#include <absl/strings/escaping.h>

#include "http/fixture.h"

namespace footfall::test {
namespace {

constexpr const char* kGuardedPaths[] = {"/",           "/main.js",    "/api/series",
                                         "/api/status", "/api/server", "/metrics"};

std::string As(const std::string& credentials, std::string_view host = "localhost") {
  return fmt::format("Host: {}\r\nAuthorization: Basic {}\r\n", host,
                     absl::Base64Escape(credentials));
}

TEST_F(HttpTest, APasswordGuardsAllButTheHealthCheck) {
  Start("--requirepass a:b");
  for (const char* path : kGuardedPaths) {
    EXPECT_THAT(Get(path).headers, testing::HasSubstr("WWW-Authenticate: Basic")) << path;
    EXPECT_EQ(Get(path, As("default:a")).status, 401) << path;
    EXPECT_EQ(Get(path, As("default:a:b", "uv.example")).status, 200) << path;
  }
  EXPECT_EQ(Get("/", As(":a:b")).status, 200);
  for (const char* header : {"Basic", "Basic !!", "Basic YQ==", "Bearer YTpi"}) {
    EXPECT_EQ(Get("/", fmt::format("Host: a\r\nAuthorization: {}\r\n", header)).status, 401)
        << header;
  }
  EXPECT_EQ(Get("/healthz", "Host: uv.example\r\n").status, 200);
}

TEST_F(HttpTest, AUsersCommandsAndKeyPatternsApply) {
  Start("--user 'ann on >pw +@hyperloglog +scan %R~uv:ours:*'");
  Run("UV.ADD uv:ours 2026-11-07 a");
  Run("UV.ADD uv:theirs 2026-11-07 a");
  for (const char* path :
       {"/api/series", "/api/ranking?period=2026-11", "/api/ranking?search=uv", "/api/slots"}) {
    EXPECT_THAT(
        Get(path, As("ann:pw")).body,
        testing::AllOf(testing::HasSubstr("uv:ours"), testing::Not(testing::HasSubstr("theirs"))));
  }
  EXPECT_EQ(Get("/api/report?series=uv:ours", As("ann:pw")).status, 200);
  for (const char* path :
       {"/api/report?series=uv:theirs", "/api/trend.csv?series=uv:theirs",
        "/api/dimensions?series=uv:theirs", "/api/breakdown?series=uv:theirs&dimension=page",
        "/api/server", "/metrics", "/api/series?db=1"}) {
    EXPECT_EQ(Get(path, As("ann:pw")).status, 403) << path;
  }
}

TEST_F(HttpTest, ADefaultUserWithoutTheRightsLeadsToALogin) {
  Start("--user 'default on nopass ~* -@all +pfadd'");
  EXPECT_EQ(Get("/api/series").status, 401);
}

TEST_F(HttpTest, AForeignNameCannotReadAServerWithNoPassword) {
  Start("--http-hosts uv.internal");
  for (const char* path : kGuardedPaths) {
    for (const char* host :
         {"other.example", "localhost.other.example:80", "127.0.0.1.example", ""}) {
      EXPECT_EQ(Get(path, fmt::format("Host: {}\r\n", host)).status, 403) << path << host;
    }
    EXPECT_EQ(Get(path, As("default:any", "other.example")).status, 403) << path;
  }
  for (const char* host : {"LOCALHOST:8080", "127.0.0.1", "[::1]:8080", "uv.internal:80"}) {
    EXPECT_EQ(Get("/", fmt::format("Host: {}\r\n", host)).status, 200) << host;
  }
}

TEST_F(HttpTest, APasswordStandsInForThePermissionsOfAUnixSocket) {
  Start(fmt::format("--port 0 --unixsocket {} --user 'ann on >pw ~* +@all'",
                    (server_.directory() / "socket").string()));
  for (const char* path : kGuardedPaths) {
    EXPECT_EQ(Get(path).status, 401) << path;
    EXPECT_EQ(Get(path, As("default:any")).status, 401) << path;
    EXPECT_EQ(Get(path, As("ann:pw")).status, 200) << path;
  }
  EXPECT_EQ(Get("/healthz").status, 200);
}

TEST_F(HttpTest, NothingButSmallReadsIsServed) {
  Start();
  const Page refusal =
      Exchange("POST /api/series HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n");
  EXPECT_EQ(refusal.status, 405);
  EXPECT_EQ(refusal.body, R"({"error":"ERR This port only reads"})"
                          "\n");
  EXPECT_NE(Get("/?" + std::string(40'000, 'x')).status, 200);
  const Client idle = Client::OverTcp("127.0.0.1", port_.number());
  EXPECT_EQ(Get("/healthz").status, 200);
  server_.Stop();
}

}  // namespace
}  // namespace footfall::test
