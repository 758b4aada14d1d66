// The server as systemd and logrotate see it.

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include <gmock/gmock.h>

#include "integration/harness/child_process.h"
#include "integration/harness/client.h"
#include "support/paths.h"
#include "support/temp_directory.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ServiceTest : public testing::Test {
 protected:
  ServiceTest() {
    sockaddr_un address{.sun_family = AF_UNIX};
    File("notify").copy(address.sun_path, sizeof address.sun_path - 1);
    Checked(bind(manager_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), "bind");
  }

  std::string File(std::string_view name) const { return directory_.path() / name; }

  void Spawn() {
    server_.emplace(Words{"env", "NOTIFY_SOCKET=" + File("notify"), ProgramPath(), "--port", "0",
                          "--unixsocket", File("socket"), "--dir", File("data"), "--logfile",
                          File("logs/log"), "--threads", "1", "--appendonly", "no"});
  }

  Client Start() {
    Spawn();
    EXPECT_EQ(NextNotice(), "STATUS=Loading the data");
    EXPECT_EQ(NextNotice(), "READY=1\nSTATUS=Serving clients");
    return Client::OverUnixSocket(File("socket"));
  }

  std::string NextNotice() {
    WaitFor(manager_, POLLIN);
    std::array<char, 256> text;
    const ssize_t size = recv(manager_.get(), text.data(), text.size(), 0);
    return {text.data(), static_cast<std::size_t>(Checked(static_cast<int>(size), "recv"))};
  }

  bool HasNotice() {
    pollfd state{.fd = manager_.get(), .events = POLLIN};
    return poll(&state, 1, 0) > 0;
  }

  TempDirectory directory_;
  Descriptor manager_{Checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket")};
  std::optional<ChildProcess> server_;
};

TEST_F(ServiceTest, TheManagerHearsOfTheStartAndTheStop) {
  EXPECT_EQ(Start().Run("PING"), Simple("PONG"));
  EXPECT_FALSE(HasNotice());
  server_->Signal(SIGTERM);
  EXPECT_EQ(NextNotice(), "STOPPING=1\nSTATUS=Stopping");
  EXPECT_EQ(server_->Wait(), EXIT_SUCCESS);
}

TEST_F(ServiceTest, AServerThatCannotLoadItsDataIsNeverReady) {
  std::filesystem::create_directory(File("data"));
  WriteFile(File("data/dump.rdb"), "not a snapshot");
  Spawn();
  EXPECT_EQ(server_->Wait(), EXIT_FAILURE);
  while (HasNotice()) EXPECT_THAT(NextNotice(), Not(HasSubstr("READY")));
}

TEST_F(ServiceTest, TheLogFollowsRotationWithoutASignal) {
  Client client = Start();
  const std::string log = File("logs/log");
  const auto say = [&](const std::string& text) {
    client.Call({"EVAL", "redis.log(redis.LOG_WARNING, ARGV[1])", "0", text});
    EXPECT_THAT(ReadFile(log), HasSubstr(text));
  };
  std::filesystem::rename(log, log + ".1");
  say("after a move");
  std::filesystem::rename(log, log + ".2");
  WriteFile(log, "");
  say("after a replacement");
  std::filesystem::resize_file(log, 0);
  say("after a truncation");
  EXPECT_EQ(ReadFile(log).find('\0'), std::string::npos);
  EXPECT_THAT(ReadFile(log + ".1"), AllOf(HasSubstr("is ready"), Not(HasSubstr("after a"))));

  std::filesystem::rename(File("logs"), File("old"));
  client.Run("EVAL \"redis.log(redis.LOG_WARNING, 'with nowhere to go')\" 0");
  EXPECT_THAT(ReadFile(File("old/log")), HasSubstr("with nowhere to go"));
}

// AddressSanitizer brings its own allocator, and its own report.
#if !defined(__SANITIZE_ADDRESS__)
TEST_F(ServiceTest, RunningOutOfMemoryIsLogged) {
  Client client = Start();
  rlim_t mapped_pages = 0;
  std::ifstream("/proc/" + std::to_string(server_->id()) + "/statm") >> mapped_pages;
  const rlim_t bytes = mapped_pages * sysconf(_SC_PAGESIZE) + (rlim_t{128} << 20);
  const rlimit tight{bytes, bytes};
  Checked(prlimit(server_->id(), RLIMIT_AS, &tight, nullptr), "prlimit");

  EXPECT_THROW(client.Run("SETRANGE k 500000000 x"), ConnectionClosed);
  EXPECT_EQ(server_->Wait(), EXIT_FAILURE);
  EXPECT_THAT(ReadFile(File("logs/log")), HasSubstr("critical: Out of memory: cannot allocate 5"));
}
#endif

}  // namespace
}  // namespace footfall::test
