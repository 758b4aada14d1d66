#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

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

// The present day under one policy.
struct Today {
  bool Contains(std::int64_t time_ms) const { return time_ms >= start_ms && time_ms < end_ms; }

  std::int64_t start_ms = 0;
  std::int64_t end_ms = 0;
  calendar::Day day;
  // Of its keys' names. It is copied whole, which is quicker than copying its size.
  std::array<char, 16> suffix{};
  std::size_t suffix_bytes = 0;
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
  const Today& TodayUnder(std::size_t index, std::int64_t now_ms) {
    if (!todays_[index].Contains(now_ms)) [[unlikely]]
      RenewToday(index, now_ms);
    return todays_[index];
  }

 private:
  void Reload();
  void RenewToday(std::size_t index, std::int64_t now_ms);

  const LivePolicies& live_;
  std::uint64_t version_ = 0;
  std::shared_ptr<const PolicyList> policies_;
  std::vector<Today> todays_;
};

}  // namespace footfall::series
