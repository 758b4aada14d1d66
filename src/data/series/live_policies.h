#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/short_text.h"
#include "data/calendar/event_time.h"
#include "data/series/policy_list.h"

namespace footfall::series {

// The policies in force, which UV.POLICY replaces while other threads read them. Thread-safe; its
// mutex is a leaf.
class LivePolicies {
 public:
  std::shared_ptr<const PolicyList> Get() const {
    const std::lock_guard lock(mutex_);
    return current_;
  }
  // Rises with each Replace.
  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }

  void Replace(std::shared_ptr<const PolicyList> policies) {
    const std::lock_guard lock(mutex_);
    current_ = std::move(policies);
    version_.fetch_add(1, std::memory_order_release);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const PolicyList> current_ = std::make_shared<PolicyList>();
  std::atomic<std::uint64_t> version_ = 1;
};

// One day under one policy, with what a visit needs worked out.
struct LocalDay {
  LocalDay() = default;
  LocalDay(const calendar::Policy& policy, calendar::Day day_in);

  bool Contains(std::int64_t time_ms) const { return time_ms >= start_ms && time_ms < end_ms; }

  std::int64_t start_ms = 0;
  std::int64_t end_ms = 0;
  calendar::Day day;
  // Of its keys' names. It is copied whole, which is quicker than copying its size.
  std::array<char, 16> suffix{};
  std::size_t suffix_bytes = 0;
  // The same, for what comes before the series in the name of its fine sketch.
  std::array<char, 48> fine_prefix{};
  std::size_t fine_prefix_bytes = 0;
};

// One thread's copy of the policies, with today's date under each.
class PolicyView {
 public:
  explicit PolicyView(const LivePolicies& live) : live_(live) {}

  // Catches up first, and references into the old policies end there.
  const PolicyList& Current() {
    if (live_.version() != version_) [[unlikely]]
      Reload();
    return *policies_;
  }
  // Of what Current last gave.
  std::uint64_t version() const { return version_; }

  // `index` is from PolicyList::IndexFor.
  const LocalDay& TodayUnder(std::size_t index, std::int64_t now_ms) {
    if (!todays_[index].Contains(now_ms)) [[unlikely]]
      RenewToday(index, now_ms);
    return todays_[index];
  }

  // The day of an event's time, which is untrusted. Null unless that is today, or an earlier day
  // that the policy still keeps. It is good until the next call.
  const LocalDay* KeptDayOf(std::size_t index, std::string_view time, std::int64_t now_ms) {
    const LocalDay& today = TodayUnder(index, now_ms);
    if (time == "*") return &today;
    const bool has_latest = latest_.index == index && latest_.today == today.day;
    if (has_latest && AreSameShort(time, latest_.time)) return &latest_.day;
    const std::optional<std::int64_t> time_ms = calendar::ParseUnixTime(time);
    if (time_ms && today.Contains(*time_ms)) return &today;
    const bool is_latest = has_latest && time_ms && latest_.day.Contains(*time_ms);
    return is_latest ? &latest_.day : FindKeptDay(index, time, now_ms);
  }

 private:
  // What FindKeptDay last found. A backlog of events comes a day at a time.
  struct Latest {
    std::optional<std::size_t> index;
    calendar::Day today;
    std::string time;
    LocalDay day;
  };

  void Reload();
  void RenewToday(std::size_t index, std::int64_t now_ms);
  const LocalDay* FindKeptDay(std::size_t index, std::string_view time, std::int64_t now_ms);

  const LivePolicies& live_;
  std::uint64_t version_ = 0;
  std::shared_ptr<const PolicyList> policies_;
  std::vector<LocalDay> todays_;
  Latest latest_;
};

}  // namespace footfall::series
