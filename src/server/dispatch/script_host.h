#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "server/dispatch/busy_scripts.h"
#include "server/dispatch/call.h"
#include "server/scripting/host.h"
#include "server/scripting/script.h"

namespace footfall::dispatch {

// The server, as one run of a script sees it.
class ScriptHost final : public scripting::Host {
 public:
  ScriptHost(dispatch::Call& eval, const scripting::Script& script);
  ScriptHost(const ScriptHost&) = delete;
  ScriptHost& operator=(const ScriptHost&) = delete;
  ~ScriptHost() override;

  void Call(resp::Arguments args, resp::Writer& reply) override;
  std::optional<bool> MayCall(resp::Arguments args) override;
  bool KeepRunning() override;

  bool last_call_failed() const { return last_call_failed_; }

 private:
  void Dispatch(resp::Arguments args, resp::Writer& reply);
  std::optional<std::string> Refusal(const Request& request);
  std::optional<std::string> RefusalOfWrite(const Command& command);
  bool StaysInOneSlot(const Request& request);

  dispatch::Call& eval_;
  const scripting::Script& script_;
  const int callers_database_;  // A script's SELECT ends with it.
  std::optional<int> slot_;
  std::atomic<BusyScripts::State> state_ = BusyScripts::State::kClean;
  std::optional<std::int64_t> first_asked_ms_;  // So that a quick script reads no clock.
  bool busy_ = false;
  bool last_call_failed_ = false;
};

}  // namespace footfall::dispatch
