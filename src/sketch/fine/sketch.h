// The visitors of one day or roll-up at high precision: a list of tokens while there are few, and
// then registers. Its bytes are these parts, in any order:
//
//   "L", a count in 4 bytes, and that many tokens of 8 bytes
//   "R", and 65,536 registers of 2 bytes
//
// Numbers are little-endian. The bytes of two sketches, one after the other, are their union, so
// APPEND can carry any addition.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sketch/fine/registers.h"
#include "sketch/fine/token.h"
#include "sketch/hll/addresses.h"

namespace footfall::fine {

// The longest list is as large as the registers.
inline constexpr std::size_t kMaxListed = sizeof(Registers) / sizeof(Token);

// The part that adds those tokens.
void AppendTokens(std::span<const Token> tokens, std::string& out);

// A copy is cheap. Nearly all of a sketch never changes, and copies share that.
class alignas(kCacheLineBytes) Sketch {
 public:
  Sketch() = default;
  explicit Sketch(const Tokens& tokens) { Settle(tokens); }
  explicit Sketch(std::shared_ptr<const Registers> registers) : registers_(std::move(registers)) {}

  bool is_exact() const { return registers_ == nullptr; }
  // Whether Append has met damage. It then lacks visitors, and its bytes say so too.
  bool is_damaged() const { return is_damaged_; }

  bool Covers(Token token) const;
  // False if it covers the token.
  bool Add(Token token);
  void AddUncovered(Token token);
  void Merge(const Sketch& other);

  // What Redis would have for the same visitors.
  hll::Ranks Fold() const;

  std::size_t size_bytes() const;
  void CopyTo(std::span<char> out) const;
  std::string Encode() const;
  // Accepts untrusted bytes. False if they are damaged.
  bool Append(std::string_view bytes);

  // A Redis that follows only ever appends. This counts such bytes, and is true, once, when they
  // are so many that it should be sent the whole sketch instead.
  bool IsWorthSendingWhole(std::size_t appended_bytes);

  std::size_t allocated_bytes() const;
  // Of what a new token is written to.
  hll::Addresses addresses() const {
    return hll::Addresses::OfSorted(this, std::to_address(recent_.end()), /*item_bytes=*/1);
  }

 private:
  friend class Set;

  bool TakePart(std::string_view& bytes);
  // Makes a new list or new registers, of those that it has, the recent tokens and these.
  void Settle(std::span<const Token> sorted = {});
  Tokens SortedRecent() const;
  void SettleInRegisters(std::string_view other_registers);

  std::vector<Token> recent_;  // In any order, each once. They are few, and not covered by these:
  std::span<const Token> listed_;  // What `list_` holds, one cache miss nearer.
  std::shared_ptr<const Registers> registers_;
  std::uint32_t appended_bytes_ = 0;
  bool is_damaged_ = false;
  // Null if there are registers. A visit reads only the members above, which are one cache line.
  std::shared_ptr<const Tokens> list_;
};

}  // namespace footfall::fine
