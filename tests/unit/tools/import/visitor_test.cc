#include "tools/import/visitor.h"

#include <string>

#include <gtest/gtest.h>

namespace footfall::importer {
namespace {

TEST(VisitorTest, RaisesTheRegisterThatTheServerWould) {
  const calendar::Policy standard;
  const calendar::Policy high = {.has_high_precision = true};
  for (int i = 0; i < 10'000; ++i) {
    const std::string id = std::to_string(i);
    ASSERT_TRUE(Visitor(id, standard).ToRegister() == hll::Hash(id)) << id;
    ASSERT_TRUE(Visitor(id, high).ToRegister() == hll::Hash(id)) << id;
  }
}

}  // namespace
}  // namespace footfall::importer
