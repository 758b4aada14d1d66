#include "sketch/fine/token.h"

#include <sodium/crypto_shorthash_siphash24.h>

#include <algorithm>
#include <array>
#include <bit>

#include <hwy/contrib/sort/vqsort.h>

namespace footfall::fine {

Token TokenOf(std::string_view id) {
  // It is no secret: every server and importer must give an id the same token.
  constexpr std::array<unsigned char, crypto_shorthash_siphash24_KEYBYTES> kPublicKey{};
  std::array<unsigned char, crypto_shorthash_siphash24_BYTES> hash{};
  crypto_shorthash_siphash24(hash.data(), reinterpret_cast<const unsigned char*>(id.data()),
                             id.size(), kPublicKey.data());
  return MakeToken(hll::Murmur(id), static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(hash)));
}

void SortAndDeduplicate(std::vector<Token>& tokens) {
  if (tokens.size() < 2) return;
  thread_local const hwy::Sorter sort;
  sort(tokens.data(), tokens.size(), hwy::SortAscending());
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
}

std::size_t LowerBound(std::span<const Token> sorted, Token token) {
  constexpr std::int64_t kWindow = 24;
  const std::int64_t size = std::ssize(sorted);
  if (size > kWindow) {
    // The first guess is off by about the square root of the size, and the second by its root.
    const std::int64_t guess = PositionOf(token) * size >> 16;
    const std::int64_t better =
        guess + ((PositionOf(token) - PositionOf(sorted[guess])) * size >> 16);
    const std::int64_t first = std::clamp<std::int64_t>(better - kWindow / 2, 0, size - kWindow);
    const std::int64_t below = std::ranges::count_if(sorted.subspan(first, kWindow),
                                                     [token](Token each) { return each < token; });
    if (below > 0 && below < kWindow) return first + below;
  }
  return std::ranges::lower_bound(sorted, token) - sorted.begin();
}

}  // namespace footfall::fine
