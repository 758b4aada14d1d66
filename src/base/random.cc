#include "base/random.h"

#include <random>

namespace footfall {

std::uint64_t RandomNumber() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return generator();
}

std::string RandomId() {
  std::string id(40, '0');
  for (char& digit : id) digit = "0123456789abcdef"[RandomNumber() % 16];
  return id;
}

}  // namespace footfall
