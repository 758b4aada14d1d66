#pragma once

#include <string>

#include "durability/contents.h"
#include "footfall/sketch.h"
#include "support/reply.h"

namespace footfall::test {

// What the crash test's commands must do to a keyspace. It knows only the forms that the test uses.
class Model {
 public:
  void Apply(const Words& command);

  // Sketches are as DenseBytes gives them.
  const Contents& contents() const { return contents_; }

 private:
  Sketch ReadSketch(const std::string& name) const;
  void Move(const StoredKey& from, const StoredKey& to);
  void SwapDatabases(int first, int second);

  Contents contents_;
  int database_ = 0;
};

// Bytes that depend on the sketch's registers alone.
std::string DenseBytes(const Sketch& sketch);

// `contents` with each sketch as DenseBytes gives it.
Contents WithDenseSketches(Contents contents);

}  // namespace footfall::test
