#include "sketch/hll/self_test.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "sketch/hll/redis_bytes.h"
#include "sketch/hll/sketch.h"

namespace footfall::hll {
namespace {

constexpr std::size_t kSelfTestSparseMaxBytes = 3000;
constexpr double kAllowedError = 6 * 0.0081;

absl::Status CheckAgainstModel(Sketch& sketch, const Ranks& model, int elements) {
  const std::optional<Sketch> decoded = DecodeExact(Encode(sketch));
  if (!decoded) return Error("the bytes of {} elements do not decode", elements);
  if (Union(decoded->registers()).ranks() != model) {
    return Error("the registers of {} elements are wrong", elements);
  }
  const Sketch* const both[] = {&sketch, &*decoded};
  const std::uint64_t count = sketch.Count();
  if (CountUnion(both) != count) return Error("two counts of {} elements differ", elements);
  if (std::abs(static_cast<double>(count) - elements) > std::max(1.0, elements * kAllowedError)) {
    return Error("{} elements count as {}", elements, count);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SelfTest() {
  Sketch sketch;
  Ranks model{};
  int elements = 0;
  for (int checkpoint = 1; checkpoint <= 1'000'000; checkpoint *= 3) {
    for (; elements < checkpoint; ++elements) {
      const Register r = Hash(std::to_string(elements));
      sketch.Raise(r, kSelfTestSparseMaxBytes);
      model[r.index] = std::max(model[r.index], r.rank);
    }
    FOOTFALL_RETURN_IF_ERROR(CheckAgainstModel(sketch, model, elements));
  }
  return absl::OkStatus();
}

}  // namespace footfall::hll
