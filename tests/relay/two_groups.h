#pragma once

#include <string_view>

#include <gmock/gmock.h>

#include "cluster/cluster.h"

namespace footfall::test {

// Two primaries, which keep an AOF. Group a has {shop}, and group b has {docs}.
class TwoGroupsTest : public testing::Test {
 protected:
  void Start(FootfallProcess& node, std::string_view more_flags = "") const;
  void StartBoth(std::string_view more_flags = "");

  static Reply Run(const FootfallProcess& node, std::string_view line) {
    return node.Connect().Run(line);
  }

  FootfallProcess a_;
  FootfallProcess b_;
};

}  // namespace footfall::test
