#include "server/config/table.h"

#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "base/check.h"
#include "support/generated_docs.h"

namespace footfall::config {
namespace {

constexpr std::string_view kRefused = "(refused)";

// What the setting prints after it has parsed `text`.
std::string Reprinted(std::string_view name, std::string_view text) {
  const Setting* setting = FindSetting(name);
  FOOTFALL_CHECK(setting != nullptr);
  Settings settings;
  if (setting->Parse(text, settings).ok()) return setting->Print(settings);
  EXPECT_EQ(settings, Settings()) << "refusing " << text << " changed " << name;
  return std::string(kRefused);
}

void ExpectRefused(std::string_view name, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) EXPECT_EQ(Reprinted(name, text), kRefused) << text;
}

TEST(SettingsTableTest, EveryDefaultIsPrintedInAFormThatParsesBack) {
  for (const Setting& setting : AllSettings()) {
    if (setting.field.shape == Shape::kLines) continue;
    Settings settings;
    EXPECT_TRUE(setting.Parse(setting.Print(Settings()), settings).ok()) << setting.name;
    EXPECT_EQ(settings, Settings()) << setting.name;
  }
}

TEST(SettingsTableTest, NamesAreUniqueAndFoundInAnyCase) {
  for (const Setting& setting : AllSettings()) EXPECT_EQ(FindSetting(setting.name), &setting);
  EXPECT_EQ(FindSetting("TCP-Backlog")->name, "tcp-backlog");
  EXPECT_EQ(FindSetting("tcp_backlog"), nullptr);
}

TEST(SettingsTableTest, IntegersAreWholeDecimalAndInRange) {
  EXPECT_EQ(Reprinted("port", "0"), "0");
  EXPECT_EQ(Reprinted("port", "65535"), "65535");
  ExpectRefused("port", {"", "-1", "65536", "4294967297", "1.0", "1k", "010", "0x10", " 1"});
  ExpectRefused("threads", {"257"});
  ExpectRefused("databases", {"0", "16385"});
  ExpectRefused("maxclients", {"0", "2147483648"});
}

TEST(SettingsTableTest, SizesTakeRedisUnitsInAnyCase) {
  const auto size = [](std::string_view text) { return Reprinted("hll-sparse-max-bytes", text); };
  EXPECT_EQ(size("0"), "0");
  EXPECT_EQ(size("3b"), "3");
  EXPECT_EQ(size("3k"), "3000");
  EXPECT_EQ(size("3KB"), "3072");
  EXPECT_EQ(size("3M"), "3000000");
  EXPECT_EQ(size("3mB"), "3145728");
  EXPECT_EQ(size("3g"), "3000000000");
  EXPECT_EQ(size("3gb"), "3221225472");
  ExpectRefused("hll-sparse-max-bytes", {"", "mb", "-1", "1.5gb", "1 mb", "1tb", "1mib"});
}

TEST(SettingsTableTest, SizesDoNotOverflowOrLeaveTheirRange) {
  EXPECT_EQ(Reprinted("hll-sparse-max-bytes", "8589934591gb"), "9223372035781033984");
  ExpectRefused("hll-sparse-max-bytes", {"8589934592gb", "17179869185gb", "18446744073709551617"});
  EXPECT_EQ(Reprinted("proto-max-bulk-len", "1mb"), "1048576");
  EXPECT_EQ(Reprinted("proto-max-bulk-len", "2gb"), "2147483648");
  ExpectRefused("proto-max-bulk-len", {"1048575", "2147483649"});
  ExpectRefused("client-query-buffer-limit", {"1m"});
}

TEST(SettingsTableTest, ABudgetIsASizeAPercentageOrAutomatic) {
  EXPECT_EQ(Reprinted("maxmemory-clients", "1mb"), "1048576");
  EXPECT_EQ(Reprinted("maxmemory-clients", "100%"), "100%");
  EXPECT_EQ(Reprinted("maxmemory-clients", "0%"), "0");
  EXPECT_EQ(Reprinted("maxmemory-clients", "AUTO"), "auto");
  ExpectRefused("maxmemory-clients", {"", "%", "101%", "-5", "-5%", "1.5%", "5 %", "1mb%"});
}

TEST(SettingsTableTest, ModesAreOctal) {
  for (const char* text : {"770", "0770", "0o770"}) {
    EXPECT_EQ(Reprinted("unixsocketperm", text), "770");
  }
  ExpectRefused("unixsocketperm", {"", "0o", "778", "1000", "-1", "rwx"});
}

TEST(SettingsTableTest, SwitchesAndLevelsAreWordsInAnyCase) {
  EXPECT_EQ(Reprinted("check-slots", "YES"), "yes");
  EXPECT_EQ(Reprinted("rdbcompression", "No"), "no");
  ExpectRefused("check-slots", {"", "1", "on", "y"});
  EXPECT_EQ(Reprinted("loglevel", "Warning"), "warning");
  ExpectRefused("loglevel", {"", "info"});
}

TEST(SettingsTableTest, OtherServersAreNamedWithTheirPorts) {
  EXPECT_EQ(Reprinted("slaveof", "::1  7000"), "::1 7000");
  EXPECT_EQ(Reprinted("replicaof", "NO ONE"), "");
  ExpectRefused("replicaof", {"db", "db:7000", "db 0", "db 65536", "db 1 2", "d/b 1"});
  EXPECT_EQ(Reprinted("cluster-sentinels", "a:1 [::1]:2"), "a:1 ::1:2");
  ExpectRefused("cluster-sentinels", {"a", "a 1", "a:1,b:2", ":1"});
  ExpectRefused("replica-announce-ip", {"a:1", "a,port=1"});
}

TEST(SettingsTableTest, PathsThatWouldNameSomethingElseAreRefused) {
  EXPECT_EQ(Reprinted("dir", "/var/my café"), "/var/my café");
  EXPECT_EQ(Reprinted("logfile", ""), "");
  ExpectRefused("dir", {"", "~/data", "data\today", std::string_view("a\0b", 3)});
  ExpectRefused("dbfilename", {"", ".", "..", "data/dump.rdb", "data\\dump.rdb"});
}

TEST(SettingsTableTest, AddressesAreWordsWithoutPorts) {
  EXPECT_EQ(Reprinted("bind", " *  -::* DB-1.example fe80::1%eth0"),
            "* -::* DB-1.example fe80::1%eth0");
  EXPECT_EQ(Reprinted("bind", ""), "");
  ExpectRefused("bind", {"-", "127.0.0.1,::1", "127.0.0.1:6379", "[::1]", "10.0.0.0/8", "10.*"});
}

TEST(SettingsTableTest, SavePointsAreWholePairs) {
  EXPECT_EQ(Reprinted("save", "900 1  60 0"), "900 1 60 0");
  EXPECT_EQ(Reprinted("save", ""), "");
  ExpectRefused("save", {"900", "900 1 60", "0 1", "900 -1", "1h 1", "2147483648 1", "no"});
}

TEST(SettingsTableTest, OutputLimitsChangeOnlyTheClassesNamed) {
  EXPECT_EQ(Reprinted("client-output-buffer-limit", "Replica 1kb 2 3 pubsub 0 0 0"),
            "normal 1073741824 0 0 slave 1024 2 3 pubsub 0 0 0");
  ExpectRefused("client-output-buffer-limit",
                {"", "normal 1 1", "master 1 1 1", "normal 1 1 -1", "normal 1 1 1 pubsub x 1 1"});
}

TEST(SettingsTableTest, WhatIsNotEnforcedIsRefused) {
  ExpectRefused("slave-read-only", {"no"});
  EXPECT_EQ(Reprinted("notify-keyspace-events", ""), "");
  ExpectRefused("notify-keyspace-events", {"Ex"});
  EXPECT_EQ(Reprinted("tls-protocols", "tlsv1.3 TLSv1.2"), "TLSv1.3 TLSv1.2");
  ExpectRefused("tls-protocols", {"TLSv1.1 TLSv1.2"});
}

TEST(SettingsTableTest, TheNearestNameIsTheOneThatWasMeant) {
  EXPECT_EQ(NearestName("prot"), "port");
  EXPECT_EQ(NearestName("HLL_SPARSE_MAX_BYTES"), "hll-sparse-max-bytes");
  EXPECT_EQ(NearestName("keepalive"), "tcp-keepalive");
  EXPECT_EQ(NearestName("io-threads"), "threads");
  EXPECT_EQ(NearestName("log-file"), "logfile");
}

TEST(SettingsTableTest, TheReferenceListsEverySetting) {
  constexpr std::string_view kChanges[] = {"no", "protected", "yes"};
  std::string table = "| Name | Default | CONFIG SET | Meaning | Values |\n|---|---|---|---|---|\n";
  for (const Setting& setting : AllSettings()) {
    const std::string text = setting.Print(Settings());
    table += fmt::format("| `{}`{} | `{}` | {} | {} | {}{} |\n", setting.name,
                         setting.alias.empty() ? "" : fmt::format(" or `{}`", setting.alias),
                         text.empty() ? "\"\"" : text, kChanges[static_cast<int>(setting.change)],
                         setting.summary, setting.field.expected,
                         setting.field.is_secret ? " (secret)" : "");
  }
  ExpectGeneratedSection("docs/configuration.md", table);
}

}  // namespace
}  // namespace footfall::config
