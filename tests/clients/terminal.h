#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "integration/harness/child_process.h"
#include "support/reply.h"

namespace footfall::test {

// A program on a wide pseudo-terminal, which behaves as it would for a person.
class Terminal {
 public:
  explicit Terminal(const Words& command);

  void Type(std::string_view keys);
  // Consumes and returns the output up to the end of `text`, escape sequences included.
  std::string ReadThrough(std::string_view text);

 private:
  Descriptor master_;
  std::optional<ChildProcess> program_;
  std::string unread_;
};

}  // namespace footfall::test
