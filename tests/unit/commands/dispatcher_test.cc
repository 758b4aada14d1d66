#include "base/text.h"
#include "unit/commands/fixture.h"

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

TEST_F(DispatcherTest, EveryCommandIsFoundInAnyCaseAndChecksItsArity) {
  const commands::CommandTable table;
  for (const commands::Family& family : table.families()) {
    for (const commands::Command& command : family.commands) {
      EXPECT_EQ(table.Find(ToUpper(command.name)), &command);
      if (command.arity == -1) continue;
      Words words(command.arity > 0 ? command.arity + 1 : -command.arity - 1,
                  ToUpper(command.name));
      EXPECT_EQ(RunWords(words),
                Err(fmt::format("ERR wrong number of arguments for '{}' command", command.name)));
    }
  }
}

TEST_F(DispatcherTest, SlotsAreCheckedOnlyOnRequest) {
  const Reply cross_slot = Err("CROSSSLOT Keys in request don't hash to the same slot");
  EXPECT_EQ(Run("PFCOUNT uv:mon uv:tue"), Integer(0));
  settings().check_slots = true;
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
