#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using ConnectionTest = CommandTest;

TEST_F(ConnectionTest, HelloSwitchesTheProtocol) {
  EXPECT_EQ(Run("HELLO").type, '*');
  const Reply hello = Run("HELLO 3 AUTH default any SETNAME web-01");
  EXPECT_EQ(hello.type, '%');
  EXPECT_THAT(hello.strings(),
              testing::ElementsAre("server", "redis", "version", "7.2.4", "proto", "3", "id", "1",
                                   "mode", "standalone", "role", "master", "modules", ""));
  EXPECT_EQ(Run("INFO").type, '=');
  EXPECT_EQ(session().name, "web-01");
}

TEST_F(ConnectionTest, ARefusedHelloChangesNothing) {
  EXPECT_EQ(Run("HELLO 4"), Err("NOPROTO unsupported protocol version"));
  EXPECT_EQ(Run("HELLO 3 SETNAME a AUTH"), Err("ERR Syntax error in HELLO option 'AUTH'"));
  EXPECT_EQ(Run("HELLO 3 SETNAME a AUTH ann secret"),
            Err("WRONGPASS invalid username-password pair or user is disabled."));
  EXPECT_EQ(Run("HELLO 3 SETNAME \"a b\"").type, '-');
  EXPECT_EQ(Run("INFO").type, '$');
  EXPECT_EQ(session().name, "");
}

TEST_F(ConnectionTest, PingAndEchoAreBinarySafe) {
  const std::string bytes("\0\r\n\xfe", 4);
  EXPECT_EQ(Run("PING"), Simple("PONG"));
  EXPECT_EQ(RunWords({"PING", bytes}), Bulk(bytes));
  EXPECT_EQ(RunWords({"ECHO", bytes}), Bulk(bytes));
}

TEST_F(ConnectionTest, TimeComesFromTheClock) {
  clock().Advance(1'000'042us);
  EXPECT_EQ(Run("TIME"), Array({Bulk("1800000001"), Bulk("42")}));
}

}  // namespace
}  // namespace footfall::test
