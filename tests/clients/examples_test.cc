// Runs the programs in examples/ with their real clients, as the writer and the reader of
// docs/security.md. Those users may use only "uv:*", so a key without its prefix is refused.
#include <filesystem>
#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/deployment.h"
#include "clients/login.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

class Example {
 public:
  Example(Words program, Topology topology) : program_(std::move(program)), deployment_(topology) {
    if (topology != Topology::kSentinel) return;
    const std::string& address = deployment_.address();
    Client sentinel =
        Client::OverTcp("127.0.0.1", std::stoi(address.substr(address.find(':') + 1)));
    EXPECT_EQ(sentinel.Run("ACL SETUSER default >SENTINEL-PASSWORD"), Ok());
  }

  void ExpectToWork() const {
    for (const auto& [primary, tag] : deployment_.primaries()) {
      EXPECT_EQ(Run(kWriter, {"add", tag, "ann", "bob", "ann"}), "");
      EXPECT_THAT(Run(kReader, {"report", tag, "all"}),
                  testing::StartsWith("Visitors: 2, views: 3\n"));
    }
    ExpectGapsToShow(deployment_.primaries().back());
    for (const auto& [primary, tag] : deployment_.primaries()) {
      EXPECT_EQ(Deployment::ConnectAsAdmin(*primary).Info("errorstat_MOVED"), "") << tag;
    }
  }

  const Deployment& deployment() const { return deployment_; }

 private:
  // The 1st has views, the 2nd has none, the 3rd has no visitors, and the 4th has expired.
  void ExpectGapsToShow(const Deployment::Primary& primary) const {
    const std::string series = "uv:" + primary.tag;
    Client admin = Deployment::ConnectAsAdmin(*primary.server);
    admin.Pipeline({{"UV.ADD", series, "2020-01-01", "ann", "bob", "ann"},
                    {"PFADD", series + ":20200102", "cy"},
                    {"PFADD", series + ":20200104", "dee"},
                    {"PEXPIRE", series + ":20200104", "1"}});
    WaitUntil("the day expires", [&] {
      return admin.Call({"EXISTS", series + ":20200104"}) == Integer(0);
    });

    EXPECT_EQ(Run(kReader, {"report", primary.tag, "2020-01-01..2020-01-04"}),
              "Visitors: at least 3, expired days: 2020-01-04\n"
              "2020-01-01        2        3  ok\n"
              "2020-01-02        1        -  ok\n"
              "2020-01-03        -        -  missing\n"
              "2020-01-04        -        -  expired\n");
    EXPECT_THAT(Run(kReader, {"report", primary.tag, "2020-01-03"}),
                testing::StartsWith("Visitors: -, views: -\n"));
  }

  std::string Run(const Login& login, const Words& arguments) const {
    Words argv = {"env",
                  "FOOTFALL_ADDRESS=" + deployment_.address(),
                  "FOOTFALL_MODE=" + testing::PrintToString(deployment_.topology()),
                  "FOOTFALL_USER=" + std::string(login.user),
                  "FOOTFALL_PASSWORD=" + std::string(login.password),
                  "FOOTFALL_SENTINEL_PASSWORD=SENTINEL-PASSWORD",
                  "FOOTFALL_PREFIX=uv:"};
    argv.insert(argv.end(), program_.begin(), program_.end());
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    ChildProcess program(argv);
    EXPECT_EQ(program.Wait(), 0) << program.Output();
    return program.Output();
  }

  Words program_;
  Deployment deployment_;
};

using LibraryTestOfExamples = testing::TestWithParam<Topology>;

TEST_P(LibraryTestOfExamples, PythonCountsAndReports) {
  const Example example({"/usr/bin/python3", SourcePath("examples/python/visits.py")}, GetParam());
  example.ExpectToWork();
  EXPECT_THAT(example.deployment().Denials(), testing::IsEmpty());
}

TEST_P(LibraryTestOfExamples, NodeCountsAndReports) {
  // Node.js looks for packages beside the program.
  const TempDirectory copy;
  for (const std::string file : {"package.json", "visits.js"}) {
    std::filesystem::copy(SourcePath("examples/node/" + file), copy.path());
  }
  std::filesystem::create_directory_symlink(SourcePath("tests/clients/node/node_modules"),
                                            copy.path() / "node_modules");
  const Example example({"node", copy.path() / "visits.js"}, GetParam());
  example.ExpectToWork();
  EXPECT_THAT(example.deployment().Denials(), testing::IsEmpty());
}

TEST_P(LibraryTestOfExamples, CSharpCountsAndReports) {
  const TempDirectory artifacts;
  // Without a network, a restore may go on trying for longer than a test waits.
  const auto dotnet = [&](const std::string& verb, const std::string& option) {
    return ChildProcess({"env", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "timeout", "50", "dotnet", verb,
                         SourcePath("examples/csharp"), option, "--disable-build-servers",
                         "--artifacts-path", artifacts.path()});
  };
  if (ChildProcess restore = dotnet("restore", "-p:NuGetAudit=false"); restore.Wait() != 0) {
    GTEST_SKIP() << "It needs .NET 10 and the StackExchange.Redis package:\n" << restore.Output();
  }
  ChildProcess build = dotnet("build", "--no-restore");
  ASSERT_EQ(build.Wait(), 0) << build.Output();
  EXPECT_THAT(build.Output(), testing::Not(testing::HasSubstr("warning CS")));

  const Example example({"dotnet", artifacts.path() / "bin/Visits/debug/Visits.dll"}, GetParam());
  example.ExpectToWork();
  EXPECT_THAT(example.deployment().Denials(), testing::IsSubsetOf({"config|get", "get"}));
}

INSTANTIATE_TEST_SUITE_P(, LibraryTestOfExamples, testing::ValuesIn(kTopologies),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace footfall::test
