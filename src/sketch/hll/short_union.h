// The short way to a union, for sources that are large forms or have few registers. The large forms
// are combined as nibbles, and not spread out to bytes. Their exceptions, and the others'
// registers, then correct the result one at a time.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <absl/container/inlined_vector.h>

#include "base/check.h"
#include "sketch/hll/bitmap_form.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/kernels.h"
#include "sketch/hll/large_form.h"
#include "sketch/hll/register_list.h"

namespace footfall::hll {

class ShortUnion {
 public:
  // So many corrections take about as long as clearing and surveying every register.
  static constexpr std::size_t kMostListed = 400;

  // How many a form brings. Those of all the sources must not pass kMostListed.
  static std::size_t ToList(const LargeForm& large) { return large.exceptions().size(); }
  static std::size_t ToList(const BitmapForm& /*bitmap*/) { return kRegisterCount; }
  static std::size_t ToList(const auto& form) { return form.size(); }

  void Add(const LargeForm& large);  // It must stay as it is until the end.
  static void Add(const BitmapForm& /*bitmap*/) { FOOTFALL_CHECK(false); }
  void Add(const auto& form) { form.AppendTo(list_); }

  // Empty if a correction is too high to weigh.
  std::optional<Tally> ToTally();

  // Null unless a source is a large form.
  std::unique_ptr<LargeForm> ToLargeForm();

 private:
  absl::InlinedVector<NibbleSource, 32> sources_;
  RegisterList list_;
};

}  // namespace footfall::hll
