// The two promises of the harness that no other test would miss.

#include <csignal>
#include <optional>
#include <thread>

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

TEST(HarnessTest, AServerThatDiesUnnoticedFailsTheTest) {
  const auto lose_a_server = [] {
    FootfallProcess server;
    server.Start();
    server.process().Signal(SIGKILL);
  };
  EXPECT_NONFATAL_FAILURE(lose_a_server(), "ended with -9");
}

TEST(HarnessTest, AChildDiesWithTheThreadThatStartedIt) {
  std::optional<ChildProcess> child;
  std::thread([&] {
    child.emplace(Words{"sh", "-c", "echo started; exec sleep 600"});
    WaitUntil("it has started", [&] { return !child->Output().empty(); });
  }).join();
  EXPECT_EQ(child->Wait(), -SIGKILL);
}

}  // namespace
}  // namespace footfall::test
