#pragma once

#include <atomic>
#include <mutex>
#include <vector>

namespace footfall::dispatch {

// The scripts that are over their time limit. Thread-safe.
class BusyScripts {
 public:
  // A script's first write and a kill exclude each other: whichever comes first leaves kClean.
  enum class State { kClean, kWrote, kKilled };
  enum class KillResult { kNoneBusy, kKilled, kUnkillable };

  bool any() const { return any_.load(std::memory_order_relaxed); }

  void Add(std::atomic<State>& script);
  void Remove(std::atomic<State>& script);

  // Kills those that have not written.
  KillResult Kill();
  // Kills them all, and any to come. Only for a server that is stopping, and will never save again.
  void Abandon();

 private:
  std::atomic<bool> any_ = false;
  std::mutex mutex_;
  std::vector<std::atomic<State>*> scripts_;
  bool abandoned_ = false;
};

}  // namespace footfall::dispatch
