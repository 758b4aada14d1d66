#include "server/commands/syntax.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using CatalogTest = CommandTest;
using commands::SyntaxNode;
using testing::ElementsAre;

// The syntax as redis-cli would show it.
std::string Hint(const std::vector<SyntaxNode>& nodes, std::string_view separator = " ") {
  std::string hint;
  for (const SyntaxNode& node : nodes) {
    const bool one_of = node.kind == SyntaxNode::Kind::kOneOf;
    std::string text =
        node.parts.empty() ? std::string(node.word) : Hint(node.parts, one_of ? "|" : " ");
    if (node.multiple)
      text = fmt::format(fmt::runtime(node.optional ? "{0} ..." : "{0} [{0} ...]"), text);
    if (node.optional || one_of)
      text = fmt::format(fmt::runtime(node.optional ? "[{}]" : "<{}>"), text);
    hint.append(hint.empty() ? "" : separator).append(text);
  }
  return hint;
}

TEST_F(CatalogTest, EveryRowsSyntaxSurvivesParsing) {
  for (const dispatch::Command& command : services().table.all()) {
    EXPECT_EQ(Hint(commands::ParseSyntax(command.syntax)), command.syntax);
  }
}

TEST_F(CatalogTest, EveryCommandIsDescribed) {
  for (const char* hello : {"HELLO 2", "HELLO 3"}) {
    Run(hello);
    const std::int64_t count = Run("COMMAND COUNT").integer();
    const Reply all = Run("COMMAND");
    EXPECT_EQ(std::ssize(all.elements), count);
    for (const Reply& each : all.elements) EXPECT_EQ(each.elements.size(), 10);
    EXPECT_EQ(std::ssize(Run("COMMAND DOCS").elements), 2 * count);
  }
}

TEST_F(CatalogTest, InfoGivesKeyPositionsAndCategories) {
  const Reply info = Run("COMMAND INFO MSET nosuch client|list");
  EXPECT_THAT(info.elements.at(0).strings(),
              ElementsAre("mset", "-3", "", "1", "-1", "2", "", "", "", ""));
  EXPECT_THAT(info.elements[0].elements[6].strings(), ElementsAre("@write", "@string", "@slow"));
  EXPECT_EQ(info.elements.at(1), Null());
  EXPECT_EQ(info.elements.at(2).elements.at(0), Bulk("client|list"));
}

TEST_F(CatalogTest, GetKeysUnderstandsEveryLayout) {
  EXPECT_THAT(Run("COMMAND GETKEYS MSET a 1 b 2").strings(), ElementsAre("a", "b"));
  EXPECT_THAT(Run("COMMAND GETKEYS EVAL s 2 a b c").strings(), ElementsAre("a", "b"));
  EXPECT_THAT(Run("COMMAND GETKEYS MEMORY USAGE a").strings(), ElementsAre("a"));
  EXPECT_EQ(Run("COMMAND GETKEYS EVAL s 5 a"), Array({}));
  EXPECT_EQ(Run("COMMAND GETKEYS PING"), Err("ERR The command has no key arguments"));
  EXPECT_EQ(Run("COMMAND GETKEYS GET"),
            Err("ERR Invalid number of arguments specified for command"));
}

TEST_F(CatalogTest, ListFilters) {
  EXPECT_THAT(
      Run("COMMAND LIST FILTERBY ACLCAT connection").strings(),
      testing::AllOf(testing::Contains("client|help"), testing::Not(testing::Contains("cluster"))));
  EXPECT_THAT(Run("COMMAND LIST FILTERBY ACLCAT transaction").strings(),
              ElementsAre("multi", "exec", "discard", "watch", "unwatch"));
  EXPECT_THAT(Run("COMMAND LIST FILTERBY PATTERN slowlog|[gl]*").strings(),
              ElementsAre("slowlog|get", "slowlog|len"));
}

}  // namespace
}  // namespace footfall::test
