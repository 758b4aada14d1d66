#include <filesystem>
#include <string>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

// What Debian 12's redis.conf sets, but for its port and its paths.
constexpr std::string_view kStockDirectives = R"(
acllog-max-len 128
activerehashing yes
always-show-logo no
aof-load-truncated yes
aof-rewrite-incremental-fsync yes
aof-timestamp-enabled no
aof-use-rdb-preamble yes
appenddirname "appendonlydir"
appendfilename "appendonly.aof"
appendfsync everysec
appendonly no
auto-aof-rewrite-min-size 64mb
auto-aof-rewrite-percentage 100
bind 127.0.0.1 -::1
client-output-buffer-limit normal 0 0 0
client-output-buffer-limit pubsub 32mb 8mb 60
client-output-buffer-limit replica 256mb 64mb 60
daemonize yes
databases 16
dbfilename dump.rdb
disable-thp yes
dynamic-hz yes
hash-max-listpack-entries 512
hash-max-listpack-value 64
hll-sparse-max-bytes 3000
hz 10
jemalloc-bg-thread yes
latency-monitor-threshold 0
lazyfree-lazy-eviction no
lazyfree-lazy-expire no
lazyfree-lazy-server-del no
lazyfree-lazy-user-del no
lazyfree-lazy-user-flush no
list-compress-depth 0
list-max-listpack-size -2
loglevel notice
no-appendfsync-on-rewrite no
notify-keyspace-events ""
oom-score-adj no
oom-score-adj-values 0 200 800
proc-title-template "{title} {listen-addr} {server-mode}"
protected-mode yes
rdb-del-sync-files no
rdb-save-incremental-fsync yes
rdbchecksum yes
rdbcompression yes
repl-disable-tcp-nodelay no
repl-diskless-load disabled
repl-diskless-sync yes
repl-diskless-sync-delay 5
repl-diskless-sync-max-replicas 0
replica-lazy-flush no
replica-priority 100
replica-read-only yes
replica-serve-stale-data yes
set-max-intset-entries 512
set-proc-title yes
slowlog-log-slower-than 10000
slowlog-max-len 128
stop-writes-on-bgsave-error yes
stream-node-max-bytes 4096
stream-node-max-entries 100
tcp-backlog 511
tcp-keepalive 300
timeout 0
zset-max-listpack-entries 128
zset-max-listpack-value 64
)";

class RedisConfTest : public testing::Test {
 protected:
  Words FlagsFor(std::string_view text) {
    const std::filesystem::path path = server_.directory() / "redis.conf";
    WriteFile(path, text);
    return {"--config", path};
  }

  FootfallProcess server_;
};

TEST_F(RedisConfTest, DebiansStockDirectivesStartWithOneWarning) {
  server_.Start(FlagsFor(std::string(kStockDirectives) + "pidfile redis.pid\n"));
  EXPECT_EQ(server_.Connect().Run("PFADD uv ann"), Integer(1));
  const std::string output = server_.process().Output();
  EXPECT_THAT(output, testing::ContainsRegex("Ignoring [^\n]*daemonize[^\n]*pidfile\n"));
  EXPECT_EQ(output.find("Ignoring"), output.rfind("Ignoring"));
}

TEST_F(RedisConfTest, PasswordsUsersAndPathsTakeEffect) {
  server_.Start(
      FlagsFor("requirepass \"open sesame\"\nunixsocket redis.sock\n"
               "user counter on >sesame ~* +@hyperloglog\n"));
  Client client = Client::OverUnixSocket(server_.directory() / "redis.sock");
  EXPECT_THAT(client.Run("GET uv").text, HasSubstr("NOAUTH"));
  EXPECT_EQ(client.Run("AUTH 'open sesame'"), Ok());
  EXPECT_EQ(client.Run("AUTH counter sesame"), Ok());
  EXPECT_EQ(client.Run("PFADD uv ann"), Integer(1));
  EXPECT_THAT(client.Run("GET uv").text, HasSubstr("NOPERM"));
  EXPECT_THAT(server_.process().Output(), testing::Not(HasSubstr("sesame")));
}

TEST_F(RedisConfTest, WhatCannotBeHonouredStopsTheStart) {
  EXPECT_THAT(server_.FailToStart(FlagsFor("hz 10\nloadmodule bloom.so\n")),
              HasSubstr("redis.conf:2: loadmodule"));
}

TEST_F(RedisConfTest, ConfigSetReachesARunningServer) {
  server_.Start(FlagsFor("loglevel notice\n"));
  Client admin = server_.Connect();
  EXPECT_EQ(admin.Run("CONFIG SET maxclients 1"), Ok());
  EXPECT_EQ(server_.Connect().Read(), Err("ERR max number of clients reached"));
  EXPECT_THAT(admin.Run("CONFIG SET maxclients 2147483647").text, HasSubstr("open files"));
  EXPECT_EQ(admin.Run("CONFIG SET maxclients 9 requirepass sesame loglevel nothing"), Ok());
  EXPECT_THAT(server_.Connect().Run("GET uv").text, HasSubstr("NOAUTH"));

  const std::string before = server_.process().Output();
  EXPECT_EQ(admin.Run("SAVE"), Ok());
  EXPECT_EQ(server_.process().Output(), before);
  EXPECT_EQ(admin.Run("CONFIG SET loglevel notice"), Ok());
  EXPECT_EQ(admin.Run("SAVE"), Ok());
  EXPECT_NE(server_.process().Output(), before);
}

}  // namespace
}  // namespace footfall::test
