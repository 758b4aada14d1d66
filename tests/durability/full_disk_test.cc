// A log that cannot grow, because of a limit on the size of the server's files.

#include <sys/resource.h>

#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "durability/log_files.h"

namespace footfall::test {
namespace {

bool IsMisconf(const Reply& reply) {
  return reply.type == '-' && reply.text.starts_with("MISCONF");
}

// The parameter is appendfsync.
class FullDiskTest : public testing::TestWithParam<const char*> {
 protected:
  // Counts until the log is full.
  void SetUp() override {
    server_.Start(flags_);
    Client client = server_.Connect();
    // The limit holds for the server's output too, so the log must be the larger file.
    ASSERT_EQ(client.Call({"SET", "padding", std::string(100'000, 'x')}), Ok());
    ASSERT_EQ(client.Run("PFADD uv ann bob"), Integer(1));
    LimitFileSize(std::filesystem::file_size(ChangeFiles(server_).back()) + 500);

    Reply reply;
    while ((reply = client.Run("INCR hits")).type == ':') {
      acknowledged_ = reply.integer();
      ASSERT_LT(acknowledged_, 100) << "more is acknowledged than the file can hold";
    }
    ASSERT_PRED1(IsMisconf, reply);
    ASSERT_GT(acknowledged_, 0);
  }

  void LimitFileSize(rlim_t size_bytes) {
    rlimit limit{};
    Checked(prlimit(server_.process().id(), RLIMIT_FSIZE, nullptr, &limit), "prlimit");
    limit.rlim_cur = std::min(size_bytes, limit.rlim_max);
    Checked(prlimit(server_.process().id(), RLIMIT_FSIZE, &limit, nullptr), "prlimit");
  }

  std::int64_t HitsAfterACrash() {
    server_.Kill();
    server_.Start(flags_);
    return std::stoll(server_.Connect().Run("GET hits").text);
  }

  const Words flags_ = {"--appendonly", "yes", "--appendfsync", GetParam()};
  FootfallProcess server_;
  std::int64_t acknowledged_ = 0;
};

TEST_P(FullDiskTest, WritesAreRefusedReadsGoOnAndNothingAcknowledgedIsLost) {
  Client client = server_.Connect();
  for (const char* write :
       {"INCR hits", "PFADD uv cy", "DEL uv", "EVAL \"return redis.call('INCR', 'hits')\" 0"}) {
    EXPECT_PRED1(IsMisconf, client.Run(write)) << write;
  }
  EXPECT_EQ(client.Run("PFCOUNT uv"), Integer(2));
  EXPECT_EQ(client.Run("STRLEN padding"), Integer(100'000));
  EXPECT_EQ(client.Info("aof_last_write_status"), "err");
  EXPECT_EQ(HitsAfterACrash(), acknowledged_);
}

TEST_P(FullDiskTest, WritesResumeOnceThereIsRoom) {
  LimitFileSize(RLIM_INFINITY);
  Client client = server_.Connect();
  Reply reply;
  WaitUntil("writes resume", [&] { return !IsMisconf(reply = client.Run("INCR hits")); });
  // The write that met the limit may have taken effect, though it was not acknowledged.
  EXPECT_THAT(reply.integer() - acknowledged_, testing::AnyOf(1, 2));
  EXPECT_EQ(client.Info("aof_last_write_status"), "ok");
  EXPECT_EQ(HitsAfterACrash(), reply.integer());
}

INSTANTIATE_TEST_SUITE_P(Policy, FullDiskTest, testing::Values("always", "everysec", "no"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace footfall::test
