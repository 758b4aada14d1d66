#include "server/config/cgroup.h"

#include <gmock/gmock.h>

#include "support/temp_directory.h"

namespace footfall::config {
namespace {

class CgroupTest : public testing::Test {
 protected:
  void Put(const std::filesystem::path& name, std::string_view text) {
    std::filesystem::create_directories(root_.path() / name.parent_path());
    WriteFile(root_.path() / name, text);
  }

  void JoinV2(const std::string& group) {
    Put("proc/self/cgroup", "0::" + group + "\n");
    Put("proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n");
  }

  CgroupLimits Limits() const { return ReadCgroupLimits(root_.path()); }

  TempDirectory root_;
};

TEST_F(CgroupTest, AQuotaIsRoundedUpToWholeCpus) {
  JoinV2("/");
  for (const auto& [text, cpus] :
       {std::pair("200000 100000\n", 2), {"150000 100000\n", 2}, {"1000 100000\n", 1}}) {
    Put("sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(Limits().cpus, cpus) << text;
  }
}

TEST_F(CgroupTest, TheTightestOfNestedGroupsHolds) {
  JoinV2("/pods/pod:1/server");
  Put("sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
  Put("sys/fs/cgroup/pods/pod:1/cpu.max", "150000 50000\n");
  Put("sys/fs/cgroup/pods/pod:1/server/cpu.max", "max 100000\n");
  Put("sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
  Put("sys/fs/cgroup/pods/memory.max", "9000\n");
  Put("sys/fs/cgroup/pods/pod:1/memory.max", "max\n");
  Put("sys/fs/cgroup/pods/pod:1/server/memory.max", "5000\n");
  EXPECT_EQ(Limits().cpus, 3);
  EXPECT_EQ(Limits().memory_bytes, 5000);
}

TEST_F(CgroupTest, Version1MayMountOnlyTheContainersGroup) {
  Put("proc/self/cgroup",
      "5:cpuset:/\n4:cpu,cpuacct:/docker/a b/job\n3:memory:/docker/a b\n0::/\n");
  Put("proc/self/mountinfo",
      "31 22 0:27 /docker/a\\040b /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
      "32 22 0:27 /docker/other /mnt ro - cgroup cgroup rw,cpu,cpuacct\n"
      "33 22 0:28 /docker/a\\040b /sys/fs/cgroup/memory ro master:3 - cgroup cgroup rw,memory\n"
      "34 22 0:29 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw\n");
  for (const auto& [group, quota] : {std::pair("sys/fs/cgroup/cpu,cpuacct", "400000\n"),
                                     {"sys/fs/cgroup/cpu,cpuacct/job", "-1\n"},
                                     {"mnt", "100000\n"}}) {
    Put(std::filesystem::path(group) / "cpu.cfs_quota_us", quota);
    Put(std::filesystem::path(group) / "cpu.cfs_period_us", "100000\n");
  }
  Put("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(Limits().cpus, 4);
  EXPECT_EQ(Limits().memory_bytes, 7000);
}

TEST_F(CgroupTest, WhatCannotBeReadIsNoLimit) {
  EXPECT_EQ(Limits().cpus, std::nullopt);
  JoinV2("/");
  for (const char* text : {"", "max 100000", "100000", "100000 0", "0 100000", "many words"}) {
    Put("sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(Limits().cpus, std::nullopt) << text;
  }
  EXPECT_EQ(Limits().memory_bytes, std::nullopt);
}

}  // namespace
}  // namespace footfall::config
