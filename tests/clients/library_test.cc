// Runs the suites in python/ and node/, each against a server of its own. Their npm packages ask
// for Node.js 20, so npm warns on Debian 12's 18, but all that is used here works on it.
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/login.h"
#include "integration/harness/server_process.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

class LibraryTest : public testing::TestWithParam<Login> {
 protected:
  LibraryTest() { server_.Start(GetParam().ServerFlags()); }

  // `summary` is a pattern for what the suite prints if it has run some tests.
  void RunSuite(const Words& command, int protocol, const std::string& summary) {
    Words argv = {"env", "FOOTFALL_URL=" + GetParam().Url(server_.port()),
                  "FOOTFALL_RESP=" + std::to_string(protocol)};
    argv.insert(argv.end(), command.begin(), command.end());
    ChildProcess suite(argv);
    ASSERT_EQ(suite.Wait(), 0) << suite.Output();
    EXPECT_THAT(suite.Output(), testing::ContainsRegex(summary));
  }

  void RunNodeSuite(const std::string& file, int protocol) {
    RunSuite({"node", SourcePath("tests/clients/node/") + file}, protocol, "pass [1-9]");
  }

 private:
  FootfallProcess server_;
};

// Debian's redis-py is older than its support for RESP3, and only Debian's Python finds it.
TEST_P(LibraryTest, RedisPyWorksOverResp2) {
  RunSuite({"/usr/bin/python3", SourcePath("tests/clients/python/redis_py_test.py")}, 2,
           "Ran [1-9]");
}

TEST_P(LibraryTest, IoredisWorksOverResp2) { RunNodeSuite("ioredis_test.js", 2); }
TEST_P(LibraryTest, IoredisWorksOverResp3) { RunNodeSuite("ioredis_test.js", 3); }
TEST_P(LibraryTest, NodeRedisWorksOverResp2) { RunNodeSuite("node_redis_test.js", 2); }
TEST_P(LibraryTest, NodeRedisWorksOverResp3) { RunNodeSuite("node_redis_test.js", 3); }

INSTANTIATE_TEST_SUITE_P(, LibraryTest, testing::ValuesIn(kLogins),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace footfall::test
