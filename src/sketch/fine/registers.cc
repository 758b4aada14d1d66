#include "sketch/fine/registers.h"

#include <cmath>
#include <cstring>

#include "sketch/fine/kernels.h"

namespace footfall::fine {
namespace {

std::uint16_t ValueAt(std::string_view bytes, std::size_t position) {
  std::uint16_t value = 0;
  std::memcpy(&value, &bytes[position * sizeof value], sizeof value);
  return value;
}

}  // namespace

bool Registers::AreSound(std::string_view bytes) {
  if (bytes.size() != sizeof(Registers)) return false;
  bool are_sound = true;
  for (std::size_t position = 0; position < kRegisterCount; ++position) {
    const std::uint16_t value = ValueAt(bytes, position);
    are_sound &= value == 0 || IsSound(Token{value} << 32);
  }
  return are_sound;
}

void Registers::Raise(std::string_view bytes) { RaiseValues(bytes, *this); }

// With its fingerprint, a value is all but continuous. The chance that a token exceeds it is then
// exponentially distributed, and the maximum likelihood is the number of registers that are set,
// over the sum of those chances. The sum is in integers, so that every machine gives one answer.
Cardinality Registers::Estimate() const {
  constexpr std::uint64_t kCertain = std::uint64_t{1} << 46;
  constexpr std::uint64_t kFingerprints = 1 << kFingerprintBits;
  std::uint64_t chances = 1;
  std::uint64_t set_count = 0;
  for (const std::uint16_t value : *this) {
    // A higher rank, a higher fingerprint, or half of the ties.
    const std::uint64_t halves = 4 * kFingerprints - 1 - 2 * (value % kFingerprints);
    const std::uint64_t chance =
        halves * (kCertain / (2 * kFingerprints)) >> (value >> kFingerprintBits);
    chances += value == 0 ? kCertain : chance;
    set_count += value == 0 ? 0 : 1;
  }
  if (set_count == 0) return {};

  constexpr double kM = kRegisterCount;
  const double size = kM * kCertain * static_cast<double>(set_count) / static_cast<double>(chances);
  // The Cramér-Rao bound for a Poisson number of visitors, less that number's own variance.
  const double variance = size * size / (-kM * std::expm1(-size / kM)) - size;
  const double reach = hll::kDeviationsFor95 * std::sqrt(std::max(variance, 0.0));
  return {RoundCount(size), {RoundCount(size - reach), RoundCount(size + reach)}};
}

void FoldRegisters(std::string_view bytes, hll::Ranks& ranks) {
  for (std::size_t position = 0; position < kRegisterCount; ++position) {
    std::uint8_t& rank = ranks[position >> kPlaneBits];
    rank = std::max(rank, static_cast<std::uint8_t>(ValueAt(bytes, position) >> kFingerprintBits));
  }
}

}  // namespace footfall::fine
