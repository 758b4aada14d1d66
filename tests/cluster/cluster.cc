#include "cluster/cluster.h"

#include <fstream>

namespace footfall::test {

Cluster::Cluster(Watch watch) {
  if (watch == Watch::kBySentinels) {
    sentinels_.emplace();
    for (const Group& group : groups_) sentinels_->Watch(group.name, group.first);
  }
  WriteFile();
  for (Group& group : groups_) {
    Start(group.first);
    Start(group.second);
  }
  for (const Group& group : groups_) {
    Client replica = group.second.Connect();
    WaitUntil("a replica is in step", [&] { return replica.Info("master_link_status") == "up"; });
    if (sentinels_) sentinels_->AwaitReplica(group.name);
  }
}

void Cluster::WriteFile() const {
  std::ofstream out(file());
  out << "bind = '127.0.0.1'\nrepl-diskless-sync-delay = 0\n[cluster]\nenabled = true\n";
  if (sentinels_) out << "sentinels = '" << sentinels_->Addresses() << "'\n";
  for (const Group& group : groups_) {
    out << "[[cluster.group]]\nname = '" << group.name << "'\nslots = '" << group.slots
        << "'\nnodes = ['" << AddressOf(group.first) << "', '" << AddressOf(group.second) << "']\n";
  }
}

void Cluster::Start(FootfallProcess& node) const { node.Start({"--config", file()}); }

void Cluster::FailOver(Group& group) {
  sentinels().FailOver(group.name, group.first, group.second, [&] {
    const std::string replaced = AddressOf(group.first) + "@0 slave,fail";
    for (const Group& each : groups_) {
      for (const FootfallProcess* node : {&each.first, &each.second}) {
        if (node == &group.first) continue;
        Client client = node->Connect();
        WaitUntil("a node knows of the failover", [&] {
          return client.Run("CLUSTER NODES").text.find(replaced) != std::string::npos;
        });
      }
    }
  });
}

}  // namespace footfall::test
