#pragma once

#include <cstdint>
#include <string>

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace footfall::hll {

// Its tests run once for every instruction set that this CPU has.
class EveryTarget : public testing::TestWithParam<std::int64_t> {
 public:
  static auto Targets() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }
  static std::string NameOf(const testing::TestParamInfo<std::int64_t>& target) {
    return hwy::TargetName(target.param);
  }

 protected:
  EveryTarget() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~EveryTarget() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace footfall::hll
