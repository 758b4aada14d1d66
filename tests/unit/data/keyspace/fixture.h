#pragma once

#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "data/keyspace/database.h"

namespace footfall::keyspace {

// For tests on one thread, which need no locks.
class KeyspaceTest : public testing::Test {
 protected:
  Database database(int index = 0) { return {keyspace_, index, {now_ms_}}; }
  KeyHandle Open(std::string_view name) { return database().Open(keyspace_.MakeKey(name)); }
  void Put(std::string_view name, std::int64_t deadline_ms = kNoDeadline) {
    Open(name).Set(Value(1), deadline_ms);
  }
  std::size_t KeyCount() const { return keyspace_.UsageOf(0).keys; }

  Keyspace keyspace_{2};
  changes::Stream stream_;
  changes::Journal journal_{stream_};
  std::int64_t now_ms_ = 1'800'000'000'000;
};

}  // namespace footfall::keyspace
