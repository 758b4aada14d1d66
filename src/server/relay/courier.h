#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "server/relay/own_policies.h"
#include "server/remote/peers.h"

namespace footfall::relay {

// What the parts that spread policies need of the relay's thread, on which they run.
class Courier {
 public:
  virtual ~Courier() = default;

  // `done` is called later, on that thread, unless the server stops first.
  virtual void Ask(const config::Address& node, const std::vector<std::string>& command,
                   std::chrono::milliseconds patience, remote::Peers::Done done) = 0;
  virtual void PostAfter(std::chrono::milliseconds delay, std::function<void()> task) = 0;
  // Takes every shard lock for the call, and returns once the AOF has what that has changed.
  virtual Outcome WithOwnPolicies(absl::FunctionRef<Outcome(OwnPolicies&)> change) = 0;
};

}  // namespace footfall::relay
