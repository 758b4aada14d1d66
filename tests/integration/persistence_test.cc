#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

using testing::StartsWith;

// Increments `key` until the server goes away. Returns the last value that it acknowledged.
std::int64_t CountUntilClosed(Client client, const std::string& key) {
  std::int64_t acknowledged = 0;
  try {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (std::chrono::steady_clock::now() < deadline) {
      acknowledged = client.Call({"INCR", key}).integer();
    }
    ADD_FAILURE() << "the server went on taking writes";
  } catch (const ConnectionClosed&) {
  }
  return acknowledged;
}

class PersistenceTest : public testing::Test {
 protected:
  // The save point is never reached, but makes the server save as it stops.
  Client StartWithSavePoint(Words flags = {}) {
    flags.insert(flags.end(), {"--save", "3600 1"});
    server_.Start(flags);
    return server_.Connect();
  }

  Client StartWithoutSavePoint() {
    server_.Start();
    return server_.Connect();
  }

  Client Crash() {
    server_.Kill();
    return StartWithoutSavePoint();
  }

  void ShutDown(const Words& command) {
    Client client = server_.Connect();
    client.Send(Encode(command));
    EXPECT_EQ(client.ReadUntilClosed(), "");
    server_.AwaitExit();
  }

  void AwaitInfo(const std::string& field, const std::string& value) {
    Client client = server_.Connect();
    WaitUntil(field + " is " + value, [&] { return client.Info(field) == value; });
  }

  // Where a snapshot is written before it gets its name.
  std::filesystem::path draft_path() const { return server_.snapshot_path() += ".tmp"; }

  // Permissions would not stop root.
  void BreakSaving() { std::filesystem::create_directory(draft_path()); }
  void MendSaving() { std::filesystem::remove(draft_path()); }

  void ExpectAcknowledgedWritesSurvive(const std::function<void()>& stop) {
    const Words keys = {"a", "b", "c", "d"};
    Client client = StartWithSavePoint({"--threads", "3"});
    std::vector<std::future<std::int64_t>> writers;
    for (const std::string& key : keys) {
      writers.push_back(std::async(std::launch::async, CountUntilClosed, server_.Connect(), key));
      WaitUntil("it is writing", [&] { return client.Call({"STRLEN", key}).integer() >= 3; });
    }
    stop();

    client = StartWithoutSavePoint();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      // The reply to one more may have been lost with the connection.
      const std::int64_t acknowledged = writers[i].get();
      EXPECT_THAT(std::stoll(client.Call({"GET", keys[i]}).text),
                  testing::AnyOf(acknowledged, acknowledged + 1));
    }
  }

  FootfallProcess server_;
};

TEST_F(PersistenceTest, SaveKeepsWhatCameBeforeItInAPipeline) {
  EXPECT_THAT(StartWithoutSavePoint().Pipeline(
                  {{"PFADD", "uv", "ann", "bob"}, {"SAVE"}, {"PFADD", "uv", "cy"}}),
              testing::ElementsAre(Integer(1), Ok(), Integer(1)));
  EXPECT_EQ(Crash().Run("PFCOUNT uv"), Integer(2));
}

TEST_F(PersistenceTest, BgSaveKeepsItsInstantAndMovesLastSave) {
  Client client = StartWithoutSavePoint();
  const std::int64_t started = client.Run("LASTSAVE").integer();
  WaitUntil("the next second",
            [&] { return std::stoll(client.Run("TIME").strings()[0]) > started; });
  EXPECT_EQ(client.Run("LASTSAVE"), Integer(started));

  EXPECT_THAT(client.Pipeline({{"SET", "k", "before"}, {"BGSAVE"}, {"SET", "k", "after"}}),
              testing::ElementsAre(Ok(), Simple("Background saving started"), Ok()));
  WaitUntil("LASTSAVE moves", [&] { return client.Run("LASTSAVE").integer() > started; });
  EXPECT_EQ(client.Info("rdb_changes_since_last_save"), "1");
  EXPECT_EQ(Crash().Run("GET k"), Bulk("before"));
}

TEST_F(PersistenceTest, ASavePointSavesUnasked) {
  server_.Start({"--save", "1 2"});
  server_.Connect().Run("MSET a 1 b 2");
  AwaitInfo("rdb_saves", "1");
  EXPECT_EQ(Crash().Run("MGET a b"), Array({Bulk("1"), Bulk("2")}));
}

TEST_F(PersistenceTest, SigtermKeepsEveryAcknowledgedWrite) {
  ExpectAcknowledgedWritesSurvive([&] { server_.Stop(); });
}

TEST_F(PersistenceTest, ShutdownKeepsEveryAcknowledgedWrite) {
  ExpectAcknowledgedWritesSurvive([&] { ShutDown({"SHUTDOWN"}); });
}

TEST_F(PersistenceTest, ShutdownNoSaveKeepsTheOldSnapshot) {
  StartWithSavePoint().Pipeline({{"SET", "k", "old"}, {"SAVE"}, {"SET", "k", "new"}});
  ShutDown({"SHUTDOWN", "NOSAVE"});
  EXPECT_EQ(StartWithoutSavePoint().Run("GET k"), Bulk("old"));
}

TEST_F(PersistenceTest, WithoutSavePointsOnlyShutdownSaveSaves) {
  StartWithoutSavePoint().Run("SET k v");
  server_.Restart();
  EXPECT_TRUE(std::filesystem::is_empty(server_.directory()));

  server_.Connect().Run("SET k v");
  ShutDown({"SHUTDOWN", "SAVE"});
  EXPECT_EQ(StartWithoutSavePoint().Run("GET k"), Bulk("v"));
}

TEST_F(PersistenceTest, DoesNotStopWhileItCannotSave) {
  Client client = StartWithSavePoint();
  client.Run("SET k v");
  BreakSaving();
  server_.process().Signal(SIGTERM);
  server_.AwaitOutput("Not stopping");
  EXPECT_EQ(client.Run("SHUTDOWN"), Err("ERR Errors trying to SHUTDOWN. Check logs."));
  EXPECT_EQ(client.Run("APPEND k w"), Integer(2));

  MendSaving();
  server_.Restart();
  EXPECT_EQ(server_.Connect().Run("GET k"), Bulk("vw"));
}

TEST_F(PersistenceTest, ShutdownForceStopsThoughItCannotSave) {
  StartWithSavePoint().Run("SET k v");
  BreakSaving();
  ShutDown({"SHUTDOWN", "FORCE"});
  EXPECT_FALSE(std::filesystem::exists(server_.snapshot_path()));
}

TEST_F(PersistenceTest, AFailedBgSaveRefusesWritesUntilASaveSucceeds) {
  Client client = StartWithSavePoint();
  client.Run("PFADD uv ann");
  BreakSaving();
  client.Run("BGSAVE");
  AwaitInfo("rdb_last_bgsave_status", "err");
  EXPECT_THAT(client.Run("PFADD uv bob").text, StartsWith("MISCONF "));
  EXPECT_THAT(client.Run("PING").text, StartsWith("MISCONF "));
  EXPECT_EQ(client.Run("PFCOUNT uv"), Integer(1));

  MendSaving();
  client.Run("BGSAVE");
  AwaitInfo("rdb_last_bgsave_status", "ok");
  EXPECT_EQ(client.Run("PFADD uv bob"), Integer(1));
}

TEST_F(PersistenceTest, AWriteThatFailsHalfWayKeepsTheOldSnapshot) {
  server_.Start({"--rdbcompression", "no"});
  Client client = server_.Connect();
  client.Pipeline({{"SET", "k", "old"}, {"SAVE"}, {"SETRANGE", "k", "200000", "new"}});
  const rlimit file_bytes{100'000, 100'000};
  Checked(prlimit(server_.process().id(), RLIMIT_FSIZE, &file_bytes, nullptr), "prlimit");

  EXPECT_THAT(client.Run("SAVE").text, StartsWith("ERR cannot write "));
  EXPECT_FALSE(std::filesystem::exists(draft_path()));
  EXPECT_EQ(Crash().Run("GET k"), Bulk("old"));
}

TEST_F(PersistenceTest, AKillDuringASaveKeepsTheOldSnapshot) {
  server_.Start({"--rdbcompression", "no"});
  Client client = server_.Connect();
  client.Pipeline({{"SET", "k", "old"}, {"SAVE"}, {"SETRANGE", "k", "4000000", "new"}});

  // With a pipe for its draft, the save stalls part of the way through.
  Checked(mkfifo(draft_path().c_str(), 0600), "mkfifo");
  const Descriptor draft(
      Checked(open(draft_path().c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "open"));
  client.Run("BGSAVE");
  WaitFor(draft, POLLIN);
  EXPECT_EQ(client.Run("BGSAVE"), Err("ERR Background save already in progress"));
  EXPECT_EQ(client.Run("SET k newer"), Ok());
  server_.Kill();

  // What was written becomes the file that a real disk would be left with.
  std::string written(4096, '\0');
  ASSERT_GT(read(draft.get(), written.data(), written.size()), 0);
  std::filesystem::remove(draft_path());
  WriteFile(draft_path(), written);

  client = StartWithoutSavePoint();
  EXPECT_EQ(client.Run("GET k"), Bulk("old"));
  EXPECT_EQ(client.Run("SAVE"), Ok());
  EXPECT_FALSE(std::filesystem::exists(draft_path()));
  EXPECT_EQ(Crash().Run("GET k"), Bulk("old"));
}

}  // namespace
}  // namespace footfall::test
