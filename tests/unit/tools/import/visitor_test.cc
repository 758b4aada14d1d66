#include "tools/import/visitor.h"

#include <string>

#include <gtest/gtest.h>

namespace footfall::importer {
namespace {

TEST(VisitorTest, RaisesTheRegisterThatTheServerWould) {
  for (int i = 0; i < 10'000; ++i) {
    const std::string id = std::to_string(i);
    ASSERT_TRUE(Visitor(id).ToRegister() == hll::Hash(id)) << id;
  }
}

}  // namespace
}  // namespace footfall::importer
