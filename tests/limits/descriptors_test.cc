// A server that runs out of file descriptors.

#include <sys/resource.h>

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

// UndefinedBehaviorSanitizer opens a pipe to check an object's type, and reports if it cannot.
#if !defined(__SANITIZE_ADDRESS__)
TEST(DescriptorsTest, NewClientsAreRefusedAndOldOnesServedUntilThereIsRoomAgain) {
  FootfallProcess server;
  server.Start({"--threads", "1"});
  Client early = server.Connect();
  EXPECT_EQ(early.Run("PFADD uv ann"), Integer(1));

  // Behind the server's back, since at its start it lowers maxclients to fit.
  const pid_t id = server.process().id();
  rlimit usual{};
  Checked(prlimit(id, RLIMIT_NOFILE, nullptr, &usual), "prlimit");
  const rlimit tight{40, usual.rlim_max};
  Checked(prlimit(id, RLIMIT_NOFILE, &tight, nullptr), "prlimit");

  std::vector<Client> crowd;
  while (crowd.emplace_back(server.Connect()).Run("PING") == Simple("PONG")) continue;
  std::vector<Client> late;
  while (late.size() < 20) late.push_back(server.Connect());
  for (Client& client : late) {
    EXPECT_EQ(client.ReadUntilClosed(), "-ERR max number of clients reached\r\n");
  }
  EXPECT_EQ(early.Run("PFCOUNT uv"), Integer(1));
  EXPECT_EQ(early.Info("rejected_connections"), "21");
  const std::string log = server.process().Output();
  EXPECT_THAT(log, testing::HasSubstr("Too many open files"));
  EXPECT_EQ(log.find("Cannot accept"), log.rfind("Cannot accept")) << "it was logged again";

  Checked(prlimit(id, RLIMIT_NOFILE, &usual, nullptr), "prlimit");
  EXPECT_EQ(early.Run("SAVE"), Ok());
  EXPECT_EQ(server.Connect().Run("PFCOUNT uv"), Integer(1));
}
#endif

}  // namespace
}  // namespace footfall::test
