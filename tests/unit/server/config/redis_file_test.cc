#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "base/words.h"
#include "server/config/command_line.h"
#include "support/temp_directory.h"

namespace footfall::config {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class RedisFileTest : public ::testing::Test {
 protected:
  using MoreFlags = std::vector<const char*>;

  std::string Write(std::string_view name, std::string_view text) {
    WriteFile(directory_.path() / name, text);
    return directory_.path() / name;
  }

  absl::StatusOr<Invocation> Start(std::string_view text, MoreFlags flags = {},
                                   std::string_view name = "redis.conf") {
    const std::string path = Write(name, text);
    flags.insert(flags.begin(), {"footfall", path.c_str()});
    return ParseCommandLine(flags, "1");
  }

  Settings Load(std::string_view text, const MoreFlags& flags = {}) {
    const absl::StatusOr<Invocation> invocation = Start(text, flags);
    EXPECT_EQ(Message(invocation.status()), "") << text;
    return invocation.ok() ? invocation->settings.value() : Settings();
  }

  // The error, without the directory that it must start with.
  std::string ErrorOf(std::string_view text) {
    const std::string message(Message(Start(text).status()));
    EXPECT_THAT(message, AllOf(StartsWith(directory()), Not(HasSubstr("\n")))) << text;
    return message.substr(std::min(directory().size() + 1, message.size()));
  }

  const std::string& directory() const { return directory_.path().native(); }

 private:
  TempDirectory directory_;
};

TEST_F(RedisFileTest, TakesRedisSyntax) {
  EXPECT_EQ(
      Load("# It's a comment, caf\xe9\r\n\n\t PORT\t7 \r\n  # port 8\nbind a  -::1\n"
           "requirepass \"a b\\x41#\"\nlogfile ''\nlua-time-limit 9"),
      (Settings{
          .bind = {"a", "-::1"}, .port = 7, .requirepass = "a bA#", .busy_reply_threshold = 9}));
}

TEST_F(RedisFileTest, TheFormatGoesByExtensionAndThenByContent) {
  EXPECT_EQ(Start("# a = b\nrequirepass a=b", {}, "settings")->settings->requirepass, "a=b");
  EXPECT_EQ(Start("# a b\n\n port=7", {}, "settings")->settings->port, 7);
  EXPECT_EQ(Start("port = 7", {}, "settings.txt")->settings->port, 7);
  EXPECT_THAT(ErrorOf("port = 7"), HasSubstr(".toml"));
  EXPECT_FALSE(Start("port 7", {}, "footfall.toml").ok());
}

TEST_F(RedisFileTest, LaterLinesAndFlagsWin) {
  EXPECT_EQ(Load("port 1\nport 2").port, 2);
  EXPECT_EQ(Load("port 1", {"--port", "3"}).port, 3);
  EXPECT_EQ(Load("appendonly no\nslaveof a 1\nmaxmemory 1gb\nappendonly yes\nreplicaof no one",
                 {"--maxmemory", "0"}),
            Settings());
}

TEST_F(RedisFileTest, SavePointsUsersAndOutputLimitsAddUp) {
  EXPECT_THAT(Load("save 9 1\nsave 3 5").save, ElementsAre(SavePoint{9, 1}, SavePoint{3, 5}));
  EXPECT_THAT(Load("save 9 1\nsave \"\"").save, IsEmpty());
  EXPECT_THAT(Load("user ann on\nuser bob", {"--user", "cy off"}).user,
              ElementsAre(R"("ann" "on")", R"("bob")", "cy off"));
  EXPECT_EQ(Load("client-output-buffer-limit normal 1 2 3\nclient-output-buffer-limit pubsub 4 5 6")
                .client_output_buffer_limit,
            (OutputLimits{.normal = {1, 2, 3}, .pubsub = {4, 5, 6}}));
}

TEST_F(RedisFileTest, TheWordsOfAUserAreUnquotedOnlyOnce) {
  for (const char* rule : {">pa'ss'", ">it's", ">a\"b\"", ">a b", ">a\\n\n", ">caf\xc3\xa9", ""}) {
    const Settings settings = Load("user bob " + QuoteWord(rule), {"--user", "bob", rule});
    ASSERT_EQ(settings.user.size(), 2);
    for (const std::string& line : settings.user) {
      EXPECT_THAT(SplitWords(line), testing::Optional(ElementsAre("bob", rule)));
    }
  }
}

TEST_F(RedisFileTest, PathsAreRelativeToDir) {
  const Settings settings = Load("logfile a.log\ndir old\naclfile /etc/acl", {"--dir", "data"});
  EXPECT_EQ(settings, (Settings{.aclfile = "/etc/acl", .dir = "data", .logfile = "data/a.log"}));
}

TEST_F(RedisFileTest, IncludesAreReadInPlaceAndInOrder) {
  Write("b.inc", "port 2\nsave 3 5");
  Write("a.inc", "port 1\ntimeout 1\nsave 9 1");
  const Settings settings =
      Load("dir " + directory() + "\nport 9\ninclude *.inc\ninclude none/*\ntimeout 3");
  EXPECT_EQ(settings.port, 2);
  EXPECT_EQ(settings.timeout, 3);
  EXPECT_THAT(settings.save, ElementsAre(SavePoint{9, 1}, SavePoint{3, 5}));
}

TEST_F(RedisFileTest, OnlyAnIncludeThatLoopsOrIsMissingIsRefused) {
  const std::string once = "include " + Write("once.conf", "port 7") + "\n";
  EXPECT_EQ(Load(once + once).port, 7);
  const std::string inner = Write("inner.conf", "\ninclude " + directory() + "/./redis.conf");
  EXPECT_THAT(ErrorOf("include " + inner), AllOf(StartsWith("inner.conf:2: "), HasSubstr("loop")));
  EXPECT_THAT(ErrorOf("include " + directory() + "/none"), StartsWith("redis.conf:1: cannot read"));
}

TEST_F(RedisFileTest, AControlCharacterInANameOrAnIncludeIsRefused) {
  EXPECT_EQ(ErrorOf(R"(include "conf\new")"),
            R"(redis.conf:1: the path "conf\new" has a control character)");
  EXPECT_THAT(ErrorOf("include \"" + Write("a.conf", "port 7") + "\\x00.old\""),
              HasSubstr("has a control character"));
  EXPECT_EQ(ErrorOf(R"("lazyfree-\n=1")"), "redis.conf:1: the name has a control character");
}

TEST_F(RedisFileTest, WhatMeansNothingHereIsListedOnce) {
  const auto invocation = Start(
      "bind ::1\ndaemonize yes\nHZ 10\nhz 9\nslave-lazy-flush no\nrepl-backlog-ttl 1\n"
      "notify-keyspace-events \"\"\ncluster-enabled NO",
      {"--supervised", "systemd", "--daemonize", "no"});
  EXPECT_THAT(invocation.value().warnings,
              ElementsAre("Ignoring directives that mean nothing here: daemonize, hz, "
                          "slave-lazy-flush, repl-backlog-ttl, supervised"));
}

TEST_F(RedisFileTest, TheDefaultsOfBackupsAreAccepted) {
  EXPECT_THAT(Start("bind ::1\nbackupdirname backupdir\nbackup-sealed-ttl 60\npreload-file \"\"")
                  .value()
                  .warnings,
              ElementsAre(HasSubstr(": backupdirname, backup-sealed-ttl, preload-file")));
}

TEST_F(RedisFileTest, AFileThatReliesOnRedisListeningEverywhereGetsAWarning) {
  EXPECT_THAT(Start("port 7")->warnings, ElementsAre(HasSubstr("loopback only")));
  EXPECT_THAT(Start("port 7", {"--bind", "*"})->warnings, IsEmpty());
}

TEST_F(RedisFileTest, WhatCannotBeHonouredIsRefused) {
  EXPECT_EQ(ErrorOf("\nrename-command FLUSHALL \"\""),
            "redis.conf:2: rename-command cannot be honoured, so remove it: deny the command with "
            "an ACL rule, such as -flushall");
  for (const std::string line :
       {"slave-ignore-maxmemory no", "bind-source-addr 10.0.0.1", "loadmodule a.so",
        "notify-keyspace-events Ex", "shutdown-on-sigterm nosave", "slave-read-only no",
        "tls-auth-clients-user CN", "preload-file rdb:/backups/dump.rdb",
        "tls-expected-peer-name db"}) {
    EXPECT_THAT(ErrorOf("port 1\n" + line + "\nhz 10"), StartsWith("redis.conf:2: ")) << line;
  }
  EXPECT_THAT(Message(Start("", {"--loadmodule", "a.so"}).status()),
              StartsWith("command line: loadmodule cannot"));
}

TEST_F(RedisFileTest, AMistakeNamesItsLineAndCause) {
  EXPECT_EQ(ErrorOf("\ndeamonize no"),
            R"(redis.conf:2: unknown directive "deamonize"; the nearest is "daemonize")");
  EXPECT_THAT(ErrorOf("port"), HasSubstr("needs a value"));
  EXPECT_THAT(ErrorOf("port 1 # The port"), HasSubstr("a comment its own line"));
  EXPECT_THAT(ErrorOf("port=1"), HasSubstr("expected a space after port"));
  EXPECT_THAT(ErrorOf("port\u00a01"), HasSubstr("plain spaces"));
  EXPECT_THAT(ErrorOf("dir \"a"), HasSubstr("quote is not closed"));
  EXPECT_THAT(ErrorOf("save 9\nsave 1"), StartsWith(R"(redis.conf:1: save cannot be "9")"));
}

TEST_F(RedisFileTest, NoErrorShowsASecret) {
  for (const char* text : {"requirepass \"s7351", "requirepass a s7351", "requirepass=s7351",
                           "requirepasss7351", "masterauth=s7351", "tls-client-key-file-pass=s7351",
                           "user ann on\n>s7351", "masterauth a\ns7351", "PrimaryAuth a\ns7351",
                           "masterauths7351", "tls-client-key-file-pass a\ns7351",
                           "rename-command CONFIG s7351", "save 1 1 requirepass s7351"}) {
    EXPECT_THAT(ErrorOf(text), Not(HasSubstr("s7351")));
  }
}

TEST_F(RedisFileTest, ADamagedFileLoadsOrGivesOneLineThatNamesIt) {
  constexpr std::string_view kTypos = "\"'=#\\\n\t\v 0x-\xe9";
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 100; ++round) {
    std::string text = "bind ::1\nport 70\ndir \"a b\"\nsave 9 1\nhz 1\nuser a on\n";
    for (int i = 0; i < 2; ++i) text[random() % text.size()] = kTypos[random() % kTypos.size()];
    if (Start(text).ok()) continue;
    ++refused;
    EXPECT_THAT(ErrorOf(text), StartsWith("redis.conf:"));
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace footfall::config
