// The sketch of one row. Most rows have a visitor or two, so it is a plain list of registers, each
// three bytes: the index, and the rank above that. A list that would be long has a byte for every
// register instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sketch/hll/register.h"

namespace footfall::rows {

inline constexpr std::size_t kListedRegisterBytes = 3;

constexpr std::uint32_t PackRegister(hll::Register r) {
  return r.index | r.rank << hll::kIndexBits;
}
constexpr hll::Register UnpackRegister(std::uint64_t bits) {
  return {static_cast<std::uint16_t>(bits % hll::kRegisterCount),
          static_cast<std::uint8_t>(bits >> hll::kIndexBits & hll::kMaxRank)};
}
constexpr bool CanBeHashed(hll::Register r) { return r.rank >= 1 && r.rank <= hll::kMaxHashedRank; }

// It refers to its bytes, which eight more must follow.
struct RegisterList {
  bool is_dense() const { return count == hll::kRegisterCount; }
  std::size_t size_bytes() const { return is_dense() ? count : count * kListedRegisterBytes; }
  hll::Register operator[](std::size_t position) const {
    return UnpackRegister(hll::LoadWord(bytes + position * kListedRegisterBytes));
  }

  void RaiseRanks(hll::Ranks& ranks) const;
  bool IsSound() const;

  const char* bytes;
  std::size_t count;
};

// The union of some lists. A small one costs only what its lists hold, also to count and to clear.
class ListUnion {
 public:
  void Add(RegisterList list);
  void Clear();

  // What PFCOUNT would give.
  std::uint64_t Count() const;
  // Returns the list's count.
  std::size_t AppendTo(std::string& out) const;

 private:
  hll::Ranks ranks_{};
  std::vector<std::uint16_t> raised_;  // Every index that is set, unless `is_large_`.
  bool is_large_ = false;
};

}  // namespace footfall::rows
