#include "base/random.h"

#include <array>
#include <bit>
#include <random>

namespace footfall {
namespace {

using GeneratorState = std::array<std::uint64_t, 4>;

[[gnu::noinline]] GeneratorState SeedFromSystem() {
  std::random_device device;
  GeneratorState seed;
  for (std::uint64_t& word : seed) word = std::uint64_t{device()} << 32 | device();
  return seed;
}

}  // namespace

// Blackman and Vigna's xoshiro256++.
std::uint64_t RandomNumber() {
  thread_local GeneratorState state = SeedFromSystem();
  const auto [a, b, c, d] = state;
  state = {a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 17, std::rotl(b ^ d, 45)};
  return std::rotl(a + d, 23) + a;
}

std::string RandomId() {
  std::string id(40, '0');
  for (char& digit : id) digit = "0123456789abcdef"[RandomNumber() % 16];
  return id;
}

}  // namespace footfall
