#include "server/dispatch/busy_scripts.h"

namespace footfall::dispatch {

void BusyScripts::Add(std::atomic<State>& script) {
  const std::lock_guard lock(mutex_);
  scripts_.push_back(&script);
  any_ = true;
  if (abandoned_) script = State::kKilled;
}

void BusyScripts::Remove(std::atomic<State>& script) {
  const std::lock_guard lock(mutex_);
  std::erase(scripts_, &script);
  any_ = !scripts_.empty();
}

BusyScripts::KillResult BusyScripts::Kill() {
  const std::lock_guard lock(mutex_);
  KillResult result = scripts_.empty() ? KillResult::kNoneBusy : KillResult::kKilled;
  for (std::atomic<State>* script : scripts_) {
    State found = State::kClean;
    script->compare_exchange_strong(found, State::kKilled);
    if (found == State::kWrote) result = KillResult::kUnkillable;
  }
  return result;
}

void BusyScripts::Abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  for (std::atomic<State>* script : scripts_) *script = State::kKilled;
}

}  // namespace footfall::dispatch
