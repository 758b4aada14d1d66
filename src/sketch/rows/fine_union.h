#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sketch/fine/set.h"
#include "sketch/rows/register_list.h"

namespace footfall::rows {

// As ListUnion, for lists that are all fine.
class FineUnion {
 public:
  void Add(RegisterList list);
  void Clear();

  std::uint64_t Count();
  // Returns the list's count.
  std::size_t AppendTo(std::string& out);
  // Call it once.
  fine::Set TakeSet();

 private:
  // Leaves either distinct tokens in order, or only registers.
  void Settle();

  std::vector<fine::Token> tokens_;
  std::size_t settled_count_ = 0;
  std::unique_ptr<fine::Registers> registers_;
};

}  // namespace footfall::rows
