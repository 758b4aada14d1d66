#include "base/keyed_hash.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include <gtest/gtest.h>

namespace footfall {
namespace {

TEST(KeyedHashTest, DependsOnTheBytesAndTheObjectAtEverySize) {
  const KeyedHash hash;
  const KeyedHash other;
  for (std::size_t size = 1; size < 300; ++size) {
    const std::string name(size, 'a');
    EXPECT_EQ(hash(name), hash(std::string(size, 'a'))) << size;
    EXPECT_NE(hash(name), hash(name.substr(1) + 'b')) << size;
    EXPECT_NE(hash(name), other(name)) << size;
  }
}

TEST(KeyedHashTest, TellsApartNamesThatStartWithAPublicConstant) {
  // These wipe out the next word in Abseil's hash, and in XXH3 with its own secret and no seed.
  for (const std::uint64_t constant : {0x13198a2e03707344UL, 0xbe4ba423396cfeb8UL}) {
    const KeyedHash hash;
    std::set<std::uint64_t> hashes;
    for (std::uint64_t number = 0; number < 1000; ++number) {
      const std::array<std::uint64_t, 4> words = {constant, number};
      hashes.insert(hash({reinterpret_cast<const char*>(words.data()), sizeof words}));
    }
    EXPECT_EQ(hashes.size(), 1000);
  }
}

}  // namespace
}  // namespace footfall
