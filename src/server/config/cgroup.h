// The limits that a container or a systemd unit puts on this process, through control groups.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace footfall::config {

// Each is the tightest among the process's own group and those around it, in cgroup v1 or v2. It is
// empty if there is no limit, or none can be read.
struct CgroupLimits {
  std::optional<std::size_t> cpus;  // Rounded up.
  std::optional<std::size_t> memory_bytes;
};

// `root` is where /proc and /sys are.
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root = "/");

}  // namespace footfall::config
