#pragma once

#include <cstdint>

#include "data/changes/journal.h"

namespace footfall::keyspace {

// The terms on which keys are looked up and changed.
struct Context {
  std::int64_t now_ms;
  // Earlier deadlines have passed. In a replay it is 0: a later command may lift the deadline, and
  // the log itself says when a key went.
  std::int64_t expiry_ms = now_ms;
  // Is told of the keys that are found to have expired. May be null.
  changes::Journal* journal = nullptr;
};

}  // namespace footfall::keyspace
