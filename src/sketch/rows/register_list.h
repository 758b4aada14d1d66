// The sketch of one row. Most rows have a visitor or two, so it is a plain list of registers, each
// three bytes: the index, and the rank above that. A list that would be long has a byte for every
// register instead. At high precision it is a list of tokens, or else the fine registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sketch/fine/sketch.h"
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

// It refers to its bytes, which eight more must follow.
struct RegisterList {
  bool is_dense() const { return count == (is_fine ? fine::kRegisterCount : hll::kRegisterCount); }
  std::size_t size_bytes() const {
    if (is_fine) return is_dense() ? sizeof(fine::Registers) : count * sizeof(fine::Token);
    return is_dense() ? count : count * kListedRegisterBytes;
  }
  hll::Register operator[](std::size_t position) const {
    if (is_fine) return fine::Fold(TokenAt(position));
    return UnpackRegister(hll::LoadWord(bytes + position * kListedRegisterBytes));
  }
  fine::Token TokenAt(std::size_t position) const {
    return hll::LoadWord(bytes + position * sizeof(fine::Token));
  }

  void RaiseRanks(hll::Ranks& ranks) const;
  bool IsSound() const;

  const char* bytes;
  std::size_t count;
  bool is_fine;
};

// A list with the row or the value that it is for. There are millions, so it is kept small.
class GroupedList {
 public:
  GroupedList() = default;
  GroupedList(RegisterList list, std::uint32_t group_in)
      : group(group_in),
        count_and_is_fine_(static_cast<std::uint32_t>(list.count << 1 | (list.is_fine ? 1 : 0))),
        bytes_(list.bytes) {}

  RegisterList list() const {
    return {bytes_, count_and_is_fine_ >> 1, count_and_is_fine_ % 2 == 1};
  }

  std::uint32_t group = 0;

 private:
  std::uint32_t count_and_is_fine_ = 0;
  const char* bytes_ = nullptr;
};

// The union of some lists, at standard precision. A small one costs only what its lists hold, also
// to count and to clear.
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
