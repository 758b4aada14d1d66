#include "cluster/sentinels.h"

#include <stdexcept>

namespace footfall::test {
namespace {

constexpr const char* kLongMs = "600000";

// Sentinel describes a server as names and values in turn.
std::string FieldOf(const Reply& server, std::string_view name) {
  for (std::size_t i = 0; i + 1 < server.elements.size(); i += 2) {
    if (server.elements[i].text == name) return server.elements[i + 1].text;
  }
  return "";
}

}  // namespace

std::string AddressOf(const ServerProcess& server) {
  return "127.0.0.1:" + std::to_string(server.port());
}

Sentinels::Sentinels() {
  for (SentinelProcess& sentinel : processes_) sentinel.Start();
  // They look around more often than usual, and do not stand still for 30 seconds after a stall.
  TellAll({"SENTINEL", "DEBUG", "INFO-PERIOD", "300", "PUBLISH-PERIOD", "200", "TILT-TRIGGER",
           kLongMs, "DEFAULT-DOWN-AFTER", kLongMs});
}

void Sentinels::Watch(const std::string& name, const ServerProcess& primary, const Words& options) {
  TellAll({"SENTINEL", "MONITOR", name, "127.0.0.1", std::to_string(primary.port()), "2"});
  // An election that nobody wins is held again after twice this time.
  Words command = {"SENTINEL", "SET", name, "failover-timeout", "2000"};
  command.insert(command.end(), options.begin(), options.end());
  TellAll(command);
}

void Sentinels::AwaitReplica(const std::string& name) {
  AwaitAll("the Sentinels know each other and the replica", [&](Client& sentinel) {
    const Reply primary = sentinel.Call({"SENTINEL", "MASTER", name});
    const Reply replicas = sentinel.Call({"SENTINEL", "REPLICAS", name});
    return FieldOf(primary, "num-other-sentinels") == "2" && replicas.elements.size() == 1 &&
           FieldOf(replicas.elements[0], "master-link-status") == "ok";
  });
}

// A second failover cannot follow, as the group has no other replica until the caller starts one.
void Sentinels::FailOver(const std::string& name, ServerProcess& primary,
                         const ServerProcess& replica, const std::function<void()>& while_down) {
  const auto has_settled = [&](Client& sentinel) {
    const Reply leader = sentinel.Call({"SENTINEL", "MASTER", name});
    return FieldOf(leader, "port") == std::to_string(replica.port()) &&
           FieldOf(leader, "flags") == "master";
  };
  primary.Kill();
  TellAll({"SENTINEL", "SET", name, "down-after-milliseconds", "1500"});
  AwaitAll("the replica is promoted", has_settled);
  while_down();
  TellAll({"SENTINEL", "SET", name, "down-after-milliseconds", kLongMs});
  AwaitAll("no election is under way", has_settled);
}

void Sentinels::OrderFailover(const std::string& name) {
  TellAll({"SENTINEL", "SET", name, "failover-timeout", kLongMs});
  Client sentinel = processes_.front().Connect();
  WaitUntil("Sentinel has a replica to promote", [&] {
    return sentinel.Call({"SENTINEL", "FAILOVER", name}) == Ok();
  });
}

void Sentinels::Stop() {
  for (SentinelProcess& sentinel : processes_) sentinel.Stop();
}

std::string Sentinels::Addresses() const {
  std::string addresses;
  for (const SentinelProcess& sentinel : processes_) {
    addresses += (addresses.empty() ? "" : " ") + AddressOf(sentinel);
  }
  return addresses;
}

void Sentinels::TellAll(const Words& command) {
  for (const SentinelProcess& sentinel : processes_) {
    const Reply reply = sentinel.Connect().Call(command);
    if (reply != Ok()) throw std::runtime_error(command[1] + " was answered with " + reply.text);
  }
}

void Sentinels::AwaitAll(std::string_view what, const std::function<bool(Client&)>& condition) {
  try {
    for (const SentinelProcess& sentinel : processes_) {
      Client client = sentinel.Connect();
      WaitUntil(what, [&] { return condition(client); });
    }
  } catch (const std::runtime_error& failure) {
    std::string message = failure.what();
    for (SentinelProcess& sentinel : processes_) message += "\n\n" + sentinel.process().Output();
    throw std::runtime_error(message);
  }
}

}  // namespace footfall::test
