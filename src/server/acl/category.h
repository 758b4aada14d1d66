// The terms in which a command describes itself to access control.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace footfall::acl {

// What a command needs of a key. For kAny, any pattern that matches will do.
// It precedes the categories of the same names, or GCC says that it shadows them.
enum class Access : std::uint8_t { kAny = 0, kRead = 1, kWrite = 2, kReadWrite = 3 };

// The groups of commands that rules such as +@read name.
using Categories = std::uint32_t;

// Bits follow Redis's order. The gaps are categories that have no command here.
inline constexpr Categories kKeyspace = 1U << 0;
inline constexpr Categories kRead = 1U << 1;
inline constexpr Categories kWrite = 1U << 2;
inline constexpr Categories kString = 1U << 7;
inline constexpr Categories kHyperLogLog = 1U << 10;
inline constexpr Categories kPubSub = 1U << 13;
inline constexpr Categories kAdmin = 1U << 14;
inline constexpr Categories kFast = 1U << 15;
inline constexpr Categories kSlow = 1U << 16;
inline constexpr Categories kBlocking = 1U << 17;
inline constexpr Categories kDangerous = 1U << 18;
inline constexpr Categories kConnection = 1U << 19;
inline constexpr Categories kTransaction = 1U << 20;
inline constexpr Categories kScripting = 1U << 21;
inline constexpr Categories kEveryCategory = ~Categories{0};

// Without the @, in Redis's order.
std::vector<std::string_view> CategoryNames(Categories categories);

// Ignores case. Knows all of Redis's categories, so that existing rules load. Those of its bundled
// modules, such as "json", are the empty set.
std::optional<Categories> FindCategory(std::string_view name);

}  // namespace footfall::acl
