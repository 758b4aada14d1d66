#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "support/reply.h"

namespace footfall::test {

// Every absolute deadline that is generated has either passed or is after this, in the year 2200.
// Every relative one falls before it, and at least a day from now.
inline constexpr std::int64_t kFarFutureMs = 7'258'118'400'000;

// Random commands, well and badly formed, to which Footfall and Redis must answer alike. A seed
// gives the same sequence on every machine.
class CommandGenerator {
 public:
  explicit CommandGenerator(std::uint64_t seed);

  // `rule` is a name in the grammar, such as "command" or "sketch-command".
  Words Next(const std::string& rule);

 private:
  void Learn(std::string_view grammar);
  void Expand(const std::string& rule, Words& command);
  void AddWord(std::string word, Words& command);
  std::size_t Below(std::size_t limit) { return random_() % limit; }

  std::mt19937_64 random_;
  std::map<std::string, std::vector<Words>> rules_;
};

}  // namespace footfall::test
