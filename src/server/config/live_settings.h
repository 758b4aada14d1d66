// The settings of a running server, which CONFIG SET changes while other threads read them.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::config {

using Names = std::set<std::string_view>;

// Thread-safe. Published settings never change: an update replaces them as a whole.
class LiveSettings {
 public:
  explicit LiveSettings(Settings settings);

  // Does not wait for an update's `change`.
  std::shared_ptr<const Settings> Get() const;

  // Rises after each update is published.
  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // Runs `change` on a copy, and publishes that if it returns OK. Updates run one at a time.
  absl::Status Update(absl::FunctionRef<absl::Status(Settings&)> change);

  // Calls `observer` now, and with each update that is published. Add it before other threads
  // start.
  using Observer = std::function<void(const Settings&)>;
  void Observe(Observer observer) { observers_.emplace_back(std::move(observer))(*Get()); }

  // Most parts read the settings as they go. The applier serves those that have to be told, such as
  // the log. It gets the names that were assigned, changed or not, and a failure must leave all as
  // it was. Set it before other threads start, and call Apply from inside a `change`.
  using Applier = std::function<absl::Status(const Settings&, const Names& assigned)>;
  void set_applier(Applier applier) { applier_ = std::move(applier); }
  absl::Status Apply(const Settings& settings, const Names& assigned) const {
    return applier_ ? applier_(settings, assigned) : absl::OkStatus();
  }

 private:
  std::vector<Observer> observers_;
  Applier applier_;
  std::mutex update_mutex_;           // Held for a whole update. Taken before the other.
  mutable std::mutex current_mutex_;  // Held only to copy or replace the pointer.
  std::shared_ptr<const Settings> current_;
  std::atomic<std::uint64_t> version_ = 0;
};

// One thread's copy, which stays as it is between calls to Refresh.
class SettingsView {
 public:
  explicit SettingsView(const LiveSettings& live) : live_(&live) { Reload(); }

  // References into the old settings end here.
  void Refresh() {
    if (live_->version() != version_) [[unlikely]]
      Reload();
  }

  const Settings& operator*() const { return *settings_; }
  const Settings* operator->() const { return settings_.get(); }

 private:
  void Reload();

  const LiveSettings* live_;
  std::uint64_t version_ = 0;
  std::shared_ptr<const Settings> settings_;
};

}  // namespace footfall::config
