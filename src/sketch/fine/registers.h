// The form of a set that is too large to list: HyperMinHash (Yu and Weber, arXiv 1710.08436). Each
// register keeps the highest value of the tokens with its position.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "sketch/fine/cardinality.h"
#include "sketch/fine/token.h"

namespace footfall::fine {

inline constexpr std::size_t kRegisterCount = hll::kRegisterCount << kPlaneBits;

struct Registers : std::array<std::uint16_t, kRegisterCount> {
  // Whether that many untrusted bytes are registers that tokens can have given.
  static bool AreSound(std::string_view bytes);

  void Raise(Token token) {
    std::uint16_t& value = (*this)[PositionOf(token)];
    value = std::max(value, ValueOf(token));
  }
  void Raise(std::span<const Token> tokens) {
    for (const Token token : tokens) Raise(token);
  }
  // The bytes are those of other registers, and need no alignment.
  void Raise(std::string_view bytes);

  std::string_view bytes() const { return {reinterpret_cast<const char*>(data()), sizeof *this}; }

  // The standard error is 0.39% at most.
  Cardinality Estimate() const;
};

// Raises `ranks` to what Redis would have for the same visitors.
void FoldRegisters(std::string_view bytes, hll::Ranks& ranks);

}  // namespace footfall::fine
