#include "cluster/growing.h"

#include <gmock/gmock.h>

#include "support/paths.h"

namespace footfall::test {
namespace {

Reply PartOfStatus(const Reply& fields, std::string_view name) {
  for (std::size_t i = 0; i + 1 < fields.elements.size(); i += 2) {
    if (fields.elements[i].text == name) return fields.elements[i + 1];
  }
  return Null();
}

}  // namespace

void StartAlone(FootfallProcess& server, const Words& more_flags) {
  Words flags = Split(
      "--bind 127.0.0.1 --appendonly yes --enable-debug-command yes --repl-diskless-sync-delay 0");
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  server.Start(flags);
}

Words ClusterTool(const ServerProcess& node, std::string_view arguments) {
  Words argv = {ProgramPath(), "cluster", "-p", std::to_string(node.port())};
  for (const std::string& word : Split(arguments)) argv.push_back(word);
  return argv;
}

std::string RunClusterTool(const ServerProcess& node, std::string_view arguments, int status) {
  ChildProcess tool(ClusterTool(node, arguments));
  EXPECT_EQ(tool.Wait(), status) << arguments << '\n' << tool.Output();
  return tool.Output();
}

std::string StatusField(const ServerProcess& node, std::string_view name,
                        std::string_view inner_name) {
  const Reply field = PartOfStatus(node.Connect().Run("CLUSTER STATUS"), name);
  return inner_name.empty() ? field.text : PartOfStatus(field, inner_name).text;
}

void AwaitRest(const ServerProcess& node) {
  WaitUntil("a node is done with a move", [&] {
    const std::string step = StatusField(node, "move", "step");
    return (step.empty() || step == "ended") && StatusField(node, "transfer", "stage").empty();
  });
}

Reply RunFollowing(const ServerProcess& node, const Words& command) {
  Reply reply;
  int port = node.port();
  WaitUntil("a node takes the command", [&] {
    reply = Client::OverTcp("127.0.0.1", port).Call(command);
    if (reply.type != '-' || !reply.text.starts_with("MOVED")) return true;
    port = std::stoi(reply.text.substr(reply.text.rfind(':') + 1));
    return false;
  });
  return reply;
}

void ExpectClusterCheckToPass(const ServerProcess& node, int primaries) {
  std::string report;
  WaitUntil("redis-cli finds that the nodes agree", [&] {
    ChildProcess cli(
        Split("env REDISCLI_RCFILE=/dev/null redis-cli --cluster check " + AddressOf(node)));
    const bool has_passed = cli.Wait() == 0;
    report = cli.Output();
    return has_passed && report.find("keys in " + std::to_string(primaries)) != std::string::npos;
  });
  EXPECT_THAT(report, testing::HasSubstr("All nodes agree about slots configuration"));
  EXPECT_THAT(report, testing::HasSubstr("All 16384 slots covered"));
}

}  // namespace footfall::test
