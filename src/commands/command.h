// A command's row: all that dispatch, locking, slot checks and the reference know about it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace footfall::commands {

class Call;

using Flags = std::uint32_t;
inline constexpr Flags kWrite = 1U << 0;      // May change data.
inline constexpr Flags kReadOnly = 1U << 1;   // Reads data; its look-ups count as hits and misses.
inline constexpr Flags kFast = 1U << 2;       // Takes no longer with more data in the keyspace.
inline constexpr Flags kAllShards = 1U << 3;  // Needs every lock, not only those of its keys.
// The arguments after the key are elements, which are hashed before the lock is taken.
inline constexpr Flags kHashesElements = 1U << 4;

// Which arguments are keys, counting the name as 0. A negative `last` counts from the end.
struct KeyPositions {
  int first = 0;  // 0 if there are none.
  int last = 0;
  int step = 0;
};

inline constexpr KeyPositions kOneKey = {1, 1, 1};
inline constexpr KeyPositions kTwoKeys = {1, 2, 1};
inline constexpr KeyPositions kOnlyKeys = {1, -1, 1};

struct Command {
  std::string_view name;    // In lower case.
  std::string_view syntax;  // Of the arguments.
  int arity;                // The number of words with the name, or minus the least number.
  Flags flags = 0;
  KeyPositions keys;
  void (*handler)(Call&);
  std::string_view summary;

  bool Is(Flags any) const { return (flags & any) != 0; }
};

struct Family {
  std::string_view title;
  std::span<const Command> commands;
};

}  // namespace footfall::commands
