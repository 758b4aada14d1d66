#pragma once

#include <cstdint>

#include "data/changes/journal.h"

namespace footfall::keyspace {

// Who changes the keys. It decides what series conclude from the change.
enum class Author : std::uint8_t {
  kClient,
  kPrimary,
  // A file that is being loaded, or series themselves. What follows from the change is recorded
  // too.
  kServer,
};

// The terms on which keys are looked up and changed.
struct Context {
  std::int64_t now_ms;
  // Earlier deadlines have passed. In a replay it is 0: a later command may lift the deadline, and
  // the log itself says when a key went.
  std::int64_t expiry_ms = now_ms;
  // Is told of the keys that are found to have expired. May be null.
  changes::Journal* journal = nullptr;
  Author author = Author::kClient;

  // For looking at keys as they are stored, past their deadlines too.
  Context AsStored() const { return {now_ms, 0, journal, Author::kServer}; }
};

}  // namespace footfall::keyspace
