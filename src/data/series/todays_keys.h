#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "data/keyspace/keyspace.h"
#include "data/series/live_policies.h"

namespace footfall::series {

// The keys that a visit today goes to. They are worked out before any lock is taken, so that they
// can be prefetched. It refers to itself, and so stays where it is made.
class TodaysKeys {
 public:
  // A series with a longer name takes the general way.
  static constexpr std::size_t kMaxNameBytes = 112;

  // `time` is UV.ADD's. There are no keys unless that plainly means today.
  TodaysKeys(const keyspace::Key& series, std::string_view time, PolicyView& policies,
             const keyspace::Keyspace& keyspace, std::int64_t now_ms);
  TodaysKeys(const TodaysKeys&) = delete;
  TodaysKeys& operator=(const TodaysKeys&) = delete;

  // The day's sketch, and then its counter if the policy counts views.
  std::span<const keyspace::Key> keys() const { return std::span(keys_).first(key_count_); }
  bool need_deadlines() const { return need_deadlines_; }

  // False if there are none, or if midnight or a change of policy has come since.
  bool AreCurrent(const LivePolicies& policies, std::int64_t now_ms) const {
    return key_count_ > 0 && policies.version() == policies_version_ && now_ms >= start_ms_ &&
           now_ms < end_ms_;
  }

 private:
  using Name = std::array<char, kMaxNameBytes + sizeof ":pv" + sizeof(Today::suffix)>;

  std::array<keyspace::Key, 2> keys_;
  std::size_t key_count_ = 0;
  bool need_deadlines_ = false;
  std::uint64_t policies_version_ = 0;
  std::int64_t start_ms_ = 0;
  std::int64_t end_ms_ = 0;
  std::array<Name, 2> names_;
};

}  // namespace footfall::series
