#include "relay/two_groups.h"

#include <fmt/core.h>

namespace footfall::test {

void TwoGroupsTest::Start(FootfallProcess& node, std::string_view more_flags) const {
  node.Start(Split(fmt::format(
      "--bind 127.0.0.1 --appendonly yes --cluster-enabled yes --cluster-group 'a 0-8191 {}' "
      "--cluster-group 'b 8192-16383 {}' {}",
      AddressOf(a_), AddressOf(b_), more_flags)));
}

void TwoGroupsTest::StartBoth(std::string_view more_flags) {
  Start(a_, more_flags);
  Start(b_, more_flags);
}

}  // namespace footfall::test
