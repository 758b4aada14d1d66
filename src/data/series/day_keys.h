#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "data/keyspace/keyspace.h"
#include "data/series/live_policies.h"

namespace footfall::series {

// The keys that a visit goes to. They are worked out before any lock is taken, so that they
// can be prefetched. It refers to itself, and so stays where it is made.
class DayKeys {
 public:
  // A series with a longer name takes the general way.
  static constexpr std::size_t kMaxNameBytes = 112;

  // `time` is the command's. There are no keys unless that is on a day that is kept, up to today.
  DayKeys(const keyspace::Key& series, std::string_view time, PolicyView& policies,
          const keyspace::Keyspace& keyspace, std::int64_t now_ms);
  DayKeys(const DayKeys&) = delete;
  DayKeys& operator=(const DayKeys&) = delete;

  // The day's sketch, its counter if the policy counts views, and its fine sketch at high
  // precision.
  std::span<const keyspace::Key> keys() const { return std::span(keys_).first(key_count_); }
  calendar::Day day() const { return day_; }
  // It is good while they are current.
  const calendar::Policy& policy() const { return *policy_; }

  // False if there are none, or if midnight or a change of policy has come since.
  bool AreCurrent(const LivePolicies& policies, std::int64_t now_ms) const {
    return key_count_ > 0 && policies.version() == policies_version_ && now_ms >= start_ms_ &&
           now_ms < end_ms_;
  }

 private:
  using Name = std::array<char, kMaxNameBytes + sizeof ":pv" + sizeof(LocalDay::suffix)>;

  std::array<keyspace::Key, 3> keys_;
  std::size_t key_count_ = 0;
  calendar::Day day_;
  const calendar::Policy* policy_ = nullptr;
  std::uint64_t policies_version_ = 0;
  std::int64_t start_ms_ = 0;  // Of today.
  std::int64_t end_ms_ = 0;
  std::array<Name, 2> names_;
  std::array<char, kMaxNameBytes + sizeof(LocalDay::fine_prefix)> fine_name_;
};

}  // namespace footfall::series
