#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "sketch/fine/cardinality.h"
#include "sketch/fine/sketch.h"

namespace footfall::fine {

// The union of any number of fine sketches, for reading. It is exact if they all are, however large
// it is. It shares what they hold, and so needs no lock once it has them. Adding and copying are
// cheap: the work is left until it is read.
class Set {
 public:
  void Add(const Sketch& sketch);
  void Add(const Set& other);
  void Add(Tokens tokens);

  bool is_exact() const { return registers_.empty(); }
  Cardinality Count() const;

  // The same set as one list if it is exact, and otherwise as one array of registers. It is quick
  // to count or flatten again.
  Set Flatten() const;
  // Each is only for a flat set of its kind.
  const Tokens& tokens() const { return *lists_.front(); }
  const Registers& registers() const { return *registers_.front(); }

  std::shared_ptr<const Registers> ToRegisters() const;
  Sketch ToSketch() const;

  // Goes through all the visitors of some exact sets, a few thousand at a time. `visit` gets a
  // bitmap for each set, in which the same bit stands for the same visitor.
  using Bitmap = std::span<const std::uint64_t>;
  static void ForEachSlice(std::span<const Set> sets,
                           absl::FunctionRef<void(std::span<const Bitmap>)> visit);

 private:
  std::vector<std::shared_ptr<const Tokens>> lists_;
  std::vector<std::shared_ptr<const Registers>> registers_;
  std::optional<Cardinality> count_;  // If it is known.
};

}  // namespace footfall::fine
