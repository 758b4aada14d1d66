#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "cluster/sentinels.h"
#include "support/temp_directory.h"

namespace footfall::test {

// Three groups of two nodes, which share one file.
class Cluster {
 public:
  struct Group {
    std::string name;
    std::string slots;
    std::string tag;  // A hash tag in those slots.
    FootfallProcess first;
    FootfallProcess second;
  };
  enum class Watch { kUnwatched, kBySentinels };

  // Returns once each second node is in step with the first.
  explicit Cluster(Watch watch);

  void Start(FootfallProcess& node) const;
  // The second takes over from the first. Returns once every other node knows.
  void FailOver(Group& group);

  std::array<Group, 3>& groups() { return groups_; }
  Sentinels& sentinels() { return sentinels_.value(); }
  std::filesystem::path file() const { return directory_.path() / "cluster.toml"; }

 private:
  void WriteFile() const;

  TempDirectory directory_;
  std::array<Group, 3> groups_{
      {{"a", "0-5460", "{shop}"}, {"b", "5461-10922", "{blog}"}, {"c", "10923-16383", "{docs}"}}};
  std::optional<Sentinels> sentinels_;
};

}  // namespace footfall::test
