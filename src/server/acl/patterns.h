// Which keys and channels a user may touch. At first, none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/acl/category.h"

namespace footfall::acl {

class KeyPatterns {
 public:
  // `rule` is ~PATTERN, %R~PATTERN, %W~PATTERN or %RW~PATTERN.
  absl::Status Add(std::string_view rule);

  bool AllowsAll() const { return all_; }

  // As in Redis, one pattern must give all of `access`.
  bool Allows(std::string_view key, Access access) const;

  std::string Describe() const;

 private:
  struct Pattern {
    std::string glob;
    Access access;
  };

  bool all_ = false;
  std::vector<Pattern> patterns_;
};

class ChannelPatterns {
 public:
  // `rule` is &PATTERN.
  absl::Status Add(std::string_view rule);

  bool AllowsAll() const { return all_; }
  bool AllowsNone() const { return !all_ && globs_.empty(); }
  bool AllowsChannel(std::string_view channel) const;

  // A subscriber's pattern must equal one of ours, since matching it as text would let the rule
  // "&news.?" admit "news.*".
  bool AllowsPattern(std::string_view pattern) const;

  std::string Describe() const;

 private:
  bool all_ = false;
  std::vector<std::string> globs_;
};

}  // namespace footfall::acl
