#pragma once

#include <filesystem>
#include <string_view>

#include "cluster/sentinels.h"

namespace footfall::test {

// A primary and its replica, which Sentinels watch as "uv". Each has a file that opens with
// kComment, and the users that docs/replication.md gives.
class WatchedPair {
 public:
  static constexpr std::string_view kComment = "# Ask Ann before you change this.\n";

  WatchedPair();

  // With no flag that says anything of its role.
  static void StartFromFile(FootfallProcess& server);
  static std::filesystem::path FileOf(const FootfallProcess& server);

  // The second takes over from the first.
  void FailOver() { sentinels_.FailOver("uv", first_, second_); }

  FootfallProcess& first() { return first_; }
  FootfallProcess& second() { return second_; }
  Sentinels& sentinels() { return sentinels_; }

 private:
  FootfallProcess first_;
  FootfallProcess second_;
  Sentinels sentinels_;
};

}  // namespace footfall::test
