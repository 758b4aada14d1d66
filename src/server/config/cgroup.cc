#include "server/config/cgroup.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

namespace footfall::config {
namespace {

bool ListsController(const std::string& list, const std::string& controller) {
  return absl::StrContains(',' + list + ',', ',' + controller + ',');
}

// The lines are "NUMBER:CONTROLLERS:GROUP", and that of v2 lists no controller. A controller that
// v1 has is not in v2.
struct Membership {
  std::filesystem::path group;
  bool is_v1 = false;
};

Membership MembershipFor(const std::filesystem::path& root, const std::string& controller) {
  Membership unified;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (ListsController(fields[1], controller)) return {fields[2], true};
    if (fields[1].empty()) unified.group = fields[2];
  }
  return unified;
}

std::filesystem::path UnescapedPath(const std::string& field) {
  std::string text;
  return absl::CUnescape(field, &text) ? text : field;
}

// The directories of the process's group and of those around it, as far out as they are mounted. A
// mount's line is "ID PARENT DEVICE GROUP MOUNT-POINT ... TYPE SOURCE OPTIONS".
std::vector<std::filesystem::path> GroupDirectories(const std::filesystem::path& root,
                                                    const std::string& controller) {
  const Membership own = MembershipFor(root, controller);
  std::vector<std::filesystem::path> directories;
  std::ifstream lines(root / "proc/self/mountinfo");
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 8) continue;
    const std::string& type = fields[fields.size() - 3];
    const bool has_controller = own.is_v1
                                    ? type == "cgroup" && ListsController(fields.back(), controller)
                                    : type == "cgroup2";
    const std::filesystem::path inside = own.group.lexically_relative(UnescapedPath(fields[3]));
    if (!has_controller || inside.empty() || *inside.begin() == "..") continue;
    directories.push_back(root / UnescapedPath(fields[4]).relative_path());
    for (const std::filesystem::path& name : inside)
      directories.push_back(directories.back() / name);
  }
  return directories;
}

// No limit is written as "max" or -1, so anything but a positive number gives 0.
std::size_t PositiveNumberIn(const std::filesystem::path& file, int position = 0) {
  std::ifstream words(file);
  std::int64_t number = 0;
  for (int i = 0; i <= position; ++i) words >> number;
  return words && number > 0 ? static_cast<std::size_t>(number) : 0;
}

std::size_t CpusOfQuota(std::size_t quota, std::size_t period) {
  return period == 0 ? 0 : (quota + period - 1) / period;
}

void Tighten(std::optional<std::size_t>& limit, std::size_t found) {
  if (found != 0) limit = std::min(found, limit.value_or(found));
}

}  // namespace

CgroupLimits ReadCgroupLimits(const std::filesystem::path& root) {
  CgroupLimits limits;
  for (const std::filesystem::path& group : GroupDirectories(root, "cpu")) {
    Tighten(limits.cpus, CpusOfQuota(PositiveNumberIn(group / "cpu.max", 0),
                                     PositiveNumberIn(group / "cpu.max", 1)));
    Tighten(limits.cpus, CpusOfQuota(PositiveNumberIn(group / "cpu.cfs_quota_us"),
                                     PositiveNumberIn(group / "cpu.cfs_period_us")));
  }
  for (const std::filesystem::path& group : GroupDirectories(root, "memory")) {
    Tighten(limits.memory_bytes, PositiveNumberIn(group / "memory.max"));
    Tighten(limits.memory_bytes, PositiveNumberIn(group / "memory.limit_in_bytes"));
  }
  return limits;
}

}  // namespace footfall::config
