#include "clients/deployment.h"

#include <fstream>
#include <ostream>
#include <utility>

#include <gtest/gtest.h>

#include "support/paths.h"

namespace footfall::test {

std::ostream& operator<<(std::ostream& out, Topology topology) {
  constexpr std::array kNames = {"standalone", "sentinel", "cluster"};
  return out << kNames.at(static_cast<std::size_t>(topology));
}

Deployment::Deployment(Topology topology) : topology_(topology) {
  switch (topology) {
    case Topology::kStandalone:
      standalone_.emplace().Start();
      address_ = AddressOf(*standalone_);
      SetUp(*standalone_, nullptr, "{shop}");
      break;
    case Topology::kSentinel:
      address_ = Split(pair_.emplace().sentinels().Addresses()).front();
      SetUp(pair_->first(), &pair_->second(), "{shop}");
      break;
    case Topology::kCluster:
      for (const Cluster::Group& group : cluster_.emplace(Cluster::Watch::kUnwatched).groups()) {
        SetUp(group.first, &group.second, group.tag);
      }
      address_ = AddressOf(*servers_.front());
      break;
  }
}

void Deployment::SetUp(const FootfallProcess& primary, const FootfallProcess* replica,
                       std::string tag) {
  primaries_.push_back({&primary, std::move(tag)});
  EXPECT_EQ(primary.Connect().Run("UV.POLICY SET uv* count-views yes"), Ok());
  for (const FootfallProcess* server : {&primary, replica}) {
    if (server == nullptr) continue;
    servers_.push_back(server);
    Client client = server->Connect();
    std::ifstream manual(SourcePath("docs/security.md"));
    for (std::string line; std::getline(manual, line);) {
      if (!line.starts_with("user ")) continue;
      EXPECT_EQ(client.Run("ACL SET" + line), Ok());
    }
  }
}

Client Deployment::ConnectAsAdmin(const FootfallProcess& server) {
  Client client = server.Connect();
  EXPECT_EQ(client.Run("AUTH admin ADMIN-PASSWORD"), Ok());
  return client;
}

std::set<std::string> Deployment::Denials() const {
  constexpr int kObject = 7;  // Among an entry's names and values.
  std::set<std::string> objects;
  for (const FootfallProcess* server : servers_) {
    for (const Reply& entry : ConnectAsAdmin(*server).Run("ACL LOG 100").elements) {
      objects.insert(entry.elements.at(kObject).text);
    }
  }
  return objects;
}

}  // namespace footfall::test
