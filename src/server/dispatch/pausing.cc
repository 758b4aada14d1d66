#include "server/dispatch/pausing.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/check.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/routing.h"
#include "server/failover/hello.h"
#include "server/replication/replication.h"

namespace footfall::dispatch {
namespace {

bool MayAddToStream(const Command& command, resp::Arguments args) {
  // Sentinel's other commands would wait behind its hello, and it would take the server for dead.
  if (command.Is(kPublishes) && args[1] == failover::kHelloChannel) return false;
  return command.Is(kWrite | kMayReplicate);
}

bool MayAddToStream(const Request& request, const Services& services) {
  if (request.script != nullptr && request.script->no_writes) return false;
  const auto& transaction = request.session.transaction;
  if (!request.command.Is(kRunsTransaction) || !transaction) {
    return MayAddToStream(request.command, request.args);
  }
  return std::ranges::any_of(transaction->commands, [&](const std::vector<std::string>& words) {
    const std::vector<std::string_view> args(words.begin(), words.end());
    const Command* command = services.table.Resolve(args).command;
    FOOTFALL_CHECK(command != nullptr);  // It was found when it was queued.
    return MayAddToStream(*command, args);
  });
}

}  // namespace

[[gnu::noinline]] bool HoldIfPaused(const Request& request, sessions::Session& session,
                                    const Services& services) {
  using enum replication::Pause::Scope;
  if (session.is_replica()) return false;
  return services.replication.pause().Hold(session,
                                           MayAddToStream(request, services) ? kWrites : kAll);
}

[[gnu::noinline]] bool HoldIfSentOnTooSoon(std::string_view error, sessions::Session& session,
                                           const Services& services) {
  using replication::Pause;
  Pause& pause = services.replication.pause();
  const auto reasons = pause.reasons();
  const bool is_failing_over = reasons.contains(Pause::Reason::kFailover);
  const bool is_early = error.starts_with("MOVED")
                            ? is_failing_over || reasons.contains(Pause::Reason::kHandover)
                            : is_failing_over && error == kReadOnlyReplica;
  return is_early && !session.is_replica() && pause.Hold(session, Pause::Scope::kWrites);
}

}  // namespace footfall::dispatch
