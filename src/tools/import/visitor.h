#pragma once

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
  hll::Register ToRegister() const { return hll::RegisterOfHash(hash_); }

 private:
  std::string_view id_;
  std::uint64_t hash_;
};

}  // namespace footfall::importer
