#include "base/text.h"
#include "server/commands/families.h"
#include "server/dispatch/help.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using DispatcherTest = CommandTest;

TEST_F(DispatcherTest, AnUnknownCommandQuotesTheStartOfTheRequest) {
  EXPECT_EQ(Run("HGETALL"), Err("ERR unknown command 'HGETALL'"));
  EXPECT_EQ(Run("\"\""), Err("ERR unknown command ''"));
  EXPECT_EQ(Run("hset h \"a\\r\\nb\""),
            Err("ERR unknown command 'hset', with args beginning with: 'h' 'a  b' "));
  EXPECT_LT(RunWords(Words(1000, std::string(1000, 'x'))).text.size(), 400);
}

TEST_F(DispatcherTest, ANameWithAnyOtherChangeOfAByteIsNotThatCommand) {
  const dispatch::CommandTable table(commands::AllFamilies());
  for (const dispatch::Command& command : table.top_level()) {
    for (std::size_t at = 0; at < command.name.size(); ++at) {
      std::string name(command.name);
      for (int byte = 0; byte < 256; ++byte) {
        name[at] = static_cast<char>(byte);
        ASSERT_EQ(table.Find(name) == &command, EqualsIgnoringCase(name, command.name)) << name;
      }
    }
  }
}

TEST_F(DispatcherTest, EveryCommandIsFoundInAnyCaseAndChecksItsArity) {
  const dispatch::CommandTable table(commands::AllFamilies());
  for (const dispatch::Command& command : table.all()) {
    EXPECT_EQ(table.Find(ToUpper(command.name)), &command);
    Words words = Split(dispatch::Usage({.name = command.name}));
    if (command.arity == -std::ssize(words)) continue;
    words.resize(command.arity > 0 ? command.arity + 1 : -command.arity - 1, "x");
    EXPECT_THAT(
        RunWords(words).text,
        testing::EndsWith(fmt::format("wrong number of arguments for '{}' command", command.name)));
  }
}

TEST_F(DispatcherTest, AnUnknownSubcommandPointsToHelp) {
  EXPECT_EQ(Run("client MAINT_NOTIFICATIONS on"),
            Err("ERR unknown subcommand 'MAINT_NOTIFICATIONS'. Try CLIENT HELP."));
  EXPECT_THAT(Run("CLIENT help").strings(), testing::Contains("CLIENT SETNAME name"));
}

TEST_F(DispatcherTest, SlotsAreCheckedOnlyOnRequest) {
  const Reply cross_slot = Err("CROSSSLOT Keys in request don't hash to the same slot");
  EXPECT_EQ(Run("PFCOUNT uv:mon uv:tue"), Integer(0));
  Configure("check-slots", "yes");
  for (const char* command : {"PFCOUNT uv:mon uv:tue", "PFMERGE {a}1 {a}2 {b}3", "MSET a 1 b 2",
                              "RENAME a b", "COPY a b", "DEL a b"}) {
    EXPECT_EQ(Run(command), cross_slot) << command;
  }
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
  EXPECT_EQ(Run("MSET {a}1 values {a}2 differ"), Ok());
  EXPECT_EQ(Run("PFCOUNT uv:{home}:mon uv:{home}:tue"), Integer(0));
}

}  // namespace
}  // namespace footfall::test
