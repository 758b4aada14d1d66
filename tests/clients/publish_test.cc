#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/cluster.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

TEST(LibraryTestOfPublish, ClusterClientsHearEveryMessage) {
  Cluster cluster(Cluster::Watch::kUnwatched);
  ChildProcess clients({"node", SourcePath("tests/clients/node/publish.js"),
                        AddressOf(cluster.groups().front().first)});
  ASSERT_EQ(clients.Wait(), 0) << clients.Output();
  EXPECT_THAT(clients.Output(), testing::HasSubstr("ioredis heard 20 of 20"));
  EXPECT_THAT(clients.Output(), testing::HasSubstr("node-redis heard 20 of 20"));
}

}  // namespace
}  // namespace footfall::test
