#include "server/config/config_file.h"

#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/io/posix_file_system.h"
#include "server/config/command_line.h"
#include "support/temp_directory.h"

namespace footfall::config {
namespace {

class ConfigFileTest : public testing::Test {
 protected:
  void StartFrom(const char* name, std::string_view text, std::vector<const char*> flags = {}) {
    path_ = directory_.path() / name;
    WriteFile(path_, text);
    flags.insert(flags.begin(), {"footfall", path_.c_str()});
    const Invocation invocation = ParseCommandLine(flags, "").value();
    now_ = invocation.settings.value_or(Settings());
    file_.emplace(files_, ConfigFile::Origin{path_, invocation.role_is_flag}, now_);
  }

  void Set(std::string_view name, std::string_view value) {
    ASSERT_EQ(FindSetting(name)->Parse(value, now_), absl::OkStatus());
  }

  std::string Rewritten() {
    EXPECT_EQ(file_.value().Rewrite(now_), absl::OkStatus());
    return ReadFile(path_);
  }

  TempDirectory directory_;
  io::PosixFileSystem files_;
  std::filesystem::path path_;
  Settings now_;
  std::optional<ConfigFile> file_;
};

TEST_F(ConfigFileTest, TomlKeepsItsCommentsAndTablesStayLast) {
  StartFrom("f.toml",
            "# Ours.\nmaxmemory = '1gb'  # Half of it.\nsave = [\n  [9, 1],\n]\n\n# Days.\n"
            "[[series]]\nmatch = 'uv*'",
            {"--timeout", "5"});
  Set("maxmemory", "2kb");
  Set("save", "");
  Set("replicaof", "db 7000");
  Set("masterauth", "a\"b\n");
  EXPECT_EQ(Rewritten(),
            "# Ours.\nmaxmemory = 2048  # Half of it.\nsave = \"\"\nreplicaof = \"db 7000\"\n"
            "masterauth = \"a\\u0022b\\u000a\"\n\n# Days.\n[[series]]\nmatch = 'uv*'\n");
}

TEST_F(ConfigFileTest, APercentageIsAStringInToml) {
  StartFrom("f.toml", "maxmemory-clients = 1000000\n");
  Set("maxmemory-clients", "5%");
  EXPECT_EQ(Rewritten(), "maxmemory-clients = \"5%\"\n");
}

TEST_F(ConfigFileTest, ARedisConfGetsOneLineForEachChange) {
  StartFrom("f.conf", "# Ours.\nsave 9 1\n# save 1 1\nSAVE 3 5\nslaveof old 1\nhz 10");
  Set("save", "7 7 8 8");
  Set("replicaof", "no one");
  Set("requirepass", "a b");
  EXPECT_EQ(Rewritten(),
            "# Ours.\n# save 1 1\nsave 7 7 8 8\nreplicaof no one\nhz 10\nrequirepass \"a b\"\n");
}

TEST_F(ConfigFileTest, ALineGoesAfterAnIncludeThatWouldOverrideIt) {
  WriteFile(directory_.path() / "more.conf", "timeout 2\n");
  const std::string include = "include " + (directory_.path() / "more.conf").string() + "\n";
  StartFrom("f.conf", "timeout 1\n" + include);
  Set("timeout", "3");
  EXPECT_EQ(Rewritten(), include + "timeout 3\n");
}

TEST_F(ConfigFileTest, ASettingThatChangesBackIsWrittenBack) {
  StartFrom("f.toml", "timeout = 1\n");
  Set("timeout", "2");
  EXPECT_EQ(Rewritten(), "timeout = 2\n");
  Set("timeout", "1");
  EXPECT_EQ(Rewritten(), "timeout = 1\n");
}

TEST_F(ConfigFileTest, EveryChangeableSettingReadsBackInBothFormats) {
  for (const char* name : {"f.toml", "f.conf"}) {
    StartFrom(name, "");
    for (const Setting& setting : AllSettings()) {
      for (const char* text : {"yes", "no", "7", "7mb", "7 7", "debug", "allkeys-lfu", "TLSv1.3"}) {
        const Settings before = now_;
        if (setting.change == Change::kNever) break;
        if (setting.Parse(text, now_).ok() && now_ != before) break;
      }
    }
    Rewritten();
    EXPECT_EQ(ParseCommandLine({{"footfall", path_.c_str()}}, "").value().settings, now_) << name;
  }
}

TEST_F(ConfigFileTest, ALinkAndItsFilesPermissionsStay) {
  using std::filesystem::perms;
  std::filesystem::create_symlink("real.toml", directory_.path() / "link.toml");
  StartFrom("link.toml", "");
  permissions(path_, perms::owner_all | perms::group_read);
  Set("timeout", "2");
  EXPECT_EQ(Rewritten(), "timeout = 2\n");
  EXPECT_TRUE(is_symlink(path_));
  EXPECT_EQ(status(path_).permissions(), perms::owner_all | perms::group_read);
}

TEST_F(ConfigFileTest, AFileThatIsBeingEditedIsLeftAlone) {
  StartFrom("f.toml", "");
  WriteFile(path_, "timeout = ");
  Set("timeout", "2");
  EXPECT_THAT(Message(file_.value().Rewrite(now_)), testing::HasSubstr("f.toml:1: invalid TOML"));
  EXPECT_EQ(ReadFile(path_), "timeout = ");
}

TEST_F(ConfigFileTest, WhatARestartWouldUndoIsAnErrorAndTheRestIsStored) {
  StartFrom("f.toml", "# Ours.\n", {"--replicaof", "db", "1"});
  Set("masterauth", "\xff");
  Set("timeout", "2");
  EXPECT_THAT(Message(file_.value().Rewrite(now_)), testing::StartsWith("masterauth cannot be"));
  EXPECT_EQ(ReadFile(path_), "# Ours.\ntimeout = 2\nreplicaof = \"db 1\"\n");
  Set("replicaof", "no one");
  EXPECT_THAT(Message(file_.value().Rewrite(now_)), testing::HasSubstr("the flag --replicaof"));
}

TEST_F(ConfigFileTest, TheSharedFileOfAClusterGetsNoRole) {
  StartFrom("f.toml", "cluster-enabled = true\n");
  Set("replicaof", "db 7000");
  EXPECT_EQ(Rewritten(), "cluster-enabled = true\n");
}

}  // namespace
}  // namespace footfall::config
