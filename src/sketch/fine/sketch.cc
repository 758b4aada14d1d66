#include "sketch/fine/sketch.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace footfall::fine {
namespace {

constexpr char kListTag = 'L';
constexpr char kRegistersTag = 'R';
constexpr char kDamageMark = 'X';
constexpr std::size_t kListHeaderBytes = 1 + sizeof(std::uint32_t);

// Settling copies everything, so it waits until the recent tokens are this share of the rest.
constexpr std::size_t kSettledPerRecent = 32;
constexpr std::size_t kFewTokens = 64;

// No tokens take no bytes, since APPEND starts from an empty string.
std::size_t BytesOfTokens(std::span<const Token> tokens) {
  return tokens.empty() ? 0 : kListHeaderBytes + tokens.size_bytes();
}

char* PutTokens(std::span<const Token> tokens, char* out) {
  if (tokens.empty()) return out;
  const auto count = static_cast<std::uint32_t>(tokens.size());
  *out = kListTag;
  std::memcpy(out + 1, &count, sizeof count);
  return std::copy_n(reinterpret_cast<const char*>(tokens.data()), tokens.size_bytes(),
                     out + kListHeaderBytes);
}

Tokens Unite(std::span<const Token> some, std::span<const Token> more) {
  Tokens all(some.size() + more.size());
  all.erase(std::ranges::set_union(some, more, all.begin()).out, all.end());
  all.shrink_to_fit();
  return all;
}

}  // namespace

void AppendTokens(std::span<const Token> tokens, std::string& out) {
  const std::size_t start = out.size();
  out.resize(start + BytesOfTokens(tokens));
  PutTokens(tokens, &out[start]);
}

bool Sketch::Covers(Token token) const {
  if (is_exact() ? Contains(listed_, token) : (*registers_)[PositionOf(token)] >= ValueOf(token))
    return true;
  return std::ranges::find(recent_, token) != recent_.end();
}

bool Sketch::Add(Token token) {
  if (Covers(token)) return false;
  AddUncovered(token);
  return true;
}

void Sketch::AddUncovered(Token token) {
  recent_.push_back(token);
  const std::size_t settled = is_exact() ? listed_.size() : kMaxListed;
  if (recent_.size() >= std::max(kFewTokens, settled / kSettledPerRecent) ||
      (is_exact() && settled + recent_.size() > kMaxListed))
    Settle();
}

void Sketch::Merge(const Sketch& other) {
  is_damaged_ |= other.is_damaged_;
  const Tokens tokens = Unite(other.listed_, other.SortedRecent());
  if (other.registers_ != nullptr) SettleInRegisters(other.registers_->bytes());
  if (tokens.size() > kFewTokens) return Settle(tokens);
  for (const Token token : tokens) Add(token);
}

void Sketch::Settle(std::span<const Token> sorted) {
  if (!is_exact()) {
    recent_.insert(recent_.end(), sorted.begin(), sorted.end());
    return SettleInRegisters({});
  }
  list_ = std::make_shared<const Tokens>(Unite(listed_, Unite(sorted, SortedRecent())));
  listed_ = *list_;
  recent_.clear();
  if (listed_.size() > kMaxListed) SettleInRegisters({});
}

Tokens Sketch::SortedRecent() const {
  Tokens sorted = recent_;
  SortAndDeduplicate(sorted);
  return sorted;
}

void Sketch::SettleInRegisters(std::string_view other_registers) {
  auto raised =
      is_exact() ? std::make_unique<Registers>() : std::make_unique<Registers>(*registers_);
  raised->Raise(listed_);
  raised->Raise(std::exchange(recent_, {}));
  if (!other_registers.empty()) raised->Raise(other_registers);
  registers_ = std::move(raised);
  list_ = nullptr;
  listed_ = {};
}

hll::Ranks Sketch::Fold() const {
  hll::Ranks ranks{};
  if (registers_ != nullptr) FoldRegisters(registers_->bytes(), ranks);
  for (const std::span<const Token> tokens : {listed_, std::span(recent_)}) {
    for (const Token token : tokens) {
      const hll::Register r = fine::Fold(token);
      ranks[r.index] = std::max(ranks[r.index], r.rank);
    }
  }
  return ranks;
}

std::size_t Sketch::size_bytes() const {
  return (is_exact() ? BytesOfTokens(listed_) : 1 + sizeof(Registers)) + BytesOfTokens(recent_) +
         (is_damaged_ ? 1 : 0);
}

void Sketch::CopyTo(std::span<char> out) const {
  char* next = out.data();
  if (is_exact()) {
    next = PutTokens(listed_, next);
  } else {
    *next++ = kRegistersTag;
    next += registers_->bytes().copy(next, sizeof(Registers));
  }
  next = PutTokens(recent_, next);
  if (is_damaged_) *next = kDamageMark;
}

std::string Sketch::Encode() const {
  std::string bytes(size_bytes(), '\0');
  CopyTo(bytes);
  return bytes;
}

bool Sketch::Append(std::string_view bytes) {
  while (!bytes.empty() && TakePart(bytes)) {
  }
  is_damaged_ |= !bytes.empty();
  return bytes.empty();
}

bool Sketch::TakePart(std::string_view& bytes) {
  if (bytes.front() == kRegistersTag) {
    const std::string_view registers = bytes.substr(1, sizeof(Registers));
    if (!Registers::AreSound(registers)) return false;
    SettleInRegisters(registers);
    bytes.remove_prefix(1 + registers.size());
    return true;
  }
  if (bytes.front() != kListTag || bytes.size() < kListHeaderBytes) return false;
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[1], sizeof count);
  if (count > (bytes.size() - kListHeaderBytes) / sizeof(Token)) return false;
  std::vector<Token> tokens(count);
  std::copy_n(bytes.data() + kListHeaderBytes, count * sizeof(Token),
              reinterpret_cast<char*>(tokens.data()));
  if (!std::ranges::all_of(tokens, IsSound)) return false;
  bytes.remove_prefix(kListHeaderBytes + count * sizeof(Token));

  if (count <= kMaxListed / kSettledPerRecent) {
    for (const Token token : tokens) Add(token);
  } else {
    SortAndDeduplicate(tokens);
    Settle(tokens);
  }
  return true;
}

bool Sketch::IsWorthSendingWhole(std::size_t appended_bytes) {
  const std::size_t sum = appended_bytes_ + appended_bytes;
  const bool is_worth_it = sum >= 4 * sizeof(Registers);
  appended_bytes_ = is_worth_it ? 0 : static_cast<std::uint32_t>(sum);
  return is_worth_it;
}

std::size_t Sketch::allocated_bytes() const {
  constexpr std::size_t kBytesBesideList = 48;
  const std::size_t list = !listed_.empty() ? kBytesBesideList + listed_.size_bytes() : 0;
  return sizeof *this + (is_exact() ? list : sizeof(Registers)) +
         recent_.capacity() * sizeof(Token);
}

}  // namespace footfall::fine
