#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/keyed_hash.h"
#include "base/status.h"

namespace footfall::importer {

// Fails unless it is a regular expression that RE2 accepts, and that leaves some agents be.
absl::Status CheckRobotPattern(const std::string& pattern);

// Tells robots, monitors and scripts from browsers by their user agents.
class Robots {
 public:
  // `patterns` add to the built-in ones, and must outlive it.
  explicit Robots(std::span<const std::string> patterns);
  ~Robots();

  bool Has(std::string_view agent);

 private:
  struct Expressions;

  bool Match(std::string_view agent);

  std::span<const std::string> patterns_;
  std::unique_ptr<Expressions> added_;  // Compiled at the first agent.
  KeyedHash hash_;
  // The hashes of recent agents, each with its verdict in the lowest bit.
  std::vector<std::uint64_t> verdicts_;
};

}  // namespace footfall::importer
