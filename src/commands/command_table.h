#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "commands/command.h"

namespace footfall::commands {

// Every command, by name and by family. Immutable.
class CommandTable {
 public:
  CommandTable();

  // In any letter case. Null if there is no such command.
  const Command* Find(std::string_view name) const;

  std::span<const Family> families() const { return families_; }

 private:
  static constexpr std::size_t kPlaces = 1024;

  // Where the name is, or else the free place where it would go.
  std::size_t PlaceOf(std::string_view name) const;

  std::vector<Family> families_;
  std::array<const Command*, kPlaces> places_{};
};

}  // namespace footfall::commands
