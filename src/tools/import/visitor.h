#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

#include "sketch/hll/register.h"

namespace footfall::importer {

// A visitor's id with its hash, which is worked out once for all the sketches that count it. It
// refers to the id.
class Visitor {
 public:
  explicit Visitor(std::string_view id) : id_(id), hash_(hll::Murmur(id)) {}

  std::string_view id() const { return id_; }
  std::uint64_t hash() const { return hash_; }

  // What hll::Hash gives for the id.
  hll::Register ToRegister() const {
    const int zeros = std::countr_zero(hash_ >> hll::kIndexBits);
    return {static_cast<std::uint16_t>(hash_ % hll::kRegisterCount),
            static_cast<std::uint8_t>(std::min<int>(zeros + 1, hll::kMaxHashedRank))};
  }

 private:
  std::string_view id_;
  std::uint64_t hash_;
};

}  // namespace footfall::importer
