#include <algorithm>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

class StartupTest : public testing::Test {
 protected:
  // The start fails with one line, which has all of `parts`.
  void ExpectRefused(const Words& flags, const Words& parts) {
    const std::string output = server_.FailToStart(flags);
    EXPECT_EQ(std::ranges::count(output, '\n'), 1) << output;
    EXPECT_THAT(output, testing::StartsWith("footfall: "));
    for (const std::string& part : parts) EXPECT_THAT(output, testing::HasSubstr(part));
  }

  std::string WriteConfig(std::string_view text) {
    const std::filesystem::path path = server_.directory() / "footfall.toml";
    WriteFile(path, text);
    return path;
  }

  FootfallProcess server_;
};

TEST_F(StartupTest, ABusyPortIsRefused) {
  FootfallProcess first;
  first.Start();
  const std::string port = std::to_string(first.port());
  ExpectRefused({"--port", port}, {"127.0.0.1:" + port, "already in use"});
  EXPECT_EQ(first.Connect().Run("PING"), Simple("PONG"));
}

TEST_F(StartupTest, AnUnusableDataDirectoryIsRefused) {
  const std::string file = server_.directory() / "file";
  WriteFile(file, "notes");
  ExpectRefused({"--dir", file}, {file, "Not a directory"});
  ExpectRefused({"--dir", file + "/data"}, {file + "/data", "Not a directory"});
  EXPECT_EQ(ReadFile(file), "notes");
}

TEST_F(StartupTest, AMissingDataDirectoryIsCreated) {
  const std::filesystem::path directory = server_.directory() / "new" / "data";
  server_.Start({"--dir", directory, "--dbfilename", "uv.rdb"});
  EXPECT_EQ(server_.Connect().Run("SAVE"), Ok());
  EXPECT_TRUE(std::filesystem::is_regular_file(directory / "uv.rdb"));
}

TEST_F(StartupTest, ADataDirectoryIsRefusedWhileAnotherFootfallUsesIt) {
  FootfallProcess first;
  first.Start();
  ExpectRefused({"--dir", first.directory()}, {first.directory(), "another Footfall"});
  first.Kill();
  server_.Start({"--dir", first.directory()});
  EXPECT_EQ(server_.Connect().Run("SAVE"), Ok());
}

TEST_F(StartupTest, AWrongSettingIsRefused) {
  ExpectRefused({"--maxclients", "many"}, {"maxclients", "many"});
  ExpectRefused({"--maxclient", "5"}, {"maxclients"});
  const std::string config = WriteConfig("databases = 4\ntcp_backlog = 5\n");
  ExpectRefused({"--config", config}, {config + ":2", "tcp_backlog", "tcp-backlog"});
  ExpectRefused({"--config", config + ".missing"}, {config + ".missing"});
}

TEST_F(StartupTest, FlagsWinOverTheFile) {
  const std::string config = WriteConfig("databases = 4\nmaxclients = 50\n");
  server_.Start({"--maxclients", "7", "--config", config});
  Client client = server_.Connect();
  EXPECT_EQ(client.Info("maxclients"), "7");
  EXPECT_EQ(client.Info("config_file"), config);
  EXPECT_EQ(client.Run("SELECT 3"), Ok());
  EXPECT_EQ(client.Run("SELECT 4"), Err("ERR DB index is out of range"));
}

TEST_F(StartupTest, SlotsAreCheckedOnlyOnRequest) {
  server_.Start();
  EXPECT_EQ(server_.Connect().Run("PFMERGE week mon tue"), Ok());
  server_.Stop();

  server_.Start({"--check-slots", "yes"});
  Client client = server_.Connect();
  EXPECT_EQ(client.Run("PFMERGE week mon tue"),
            Err("CROSSSLOT Keys in request don't hash to the same slot"));
  EXPECT_EQ(client.Run("EXISTS week"), Integer(0));
  EXPECT_EQ(client.Run("PFMERGE {uv}:week {uv}:mon {uv}:tue"), Ok());
}

}  // namespace
}  // namespace footfall::test
