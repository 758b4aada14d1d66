#include "server/dispatch/invoke.h"

#include <algorithm>
#include <string>
#include <vector>

#include "data/persistence/persistence.h"
#include "server/dispatch/confirmation.h"
#include "server/dispatch/routing.h"
#include "server/dispatch/slow_log.h"
#include "server/replication/replication.h"
#include "server/sessions/monitors.h"

namespace footfall::dispatch {
namespace {

// Two readings of the clock would add to every PFADD, so a quick command with few arguments
// is timed one call in this many.
constexpr std::uint64_t kCallsPerSample = 64;
constexpr std::size_t kFewArguments = 32;
// A quick command could reach a SLOWLOG threshold below this, and must then be timed every time.
constexpr std::int64_t kLowThresholdUs = 1000;

// How many calls this one's duration stands for, or 0 if it is not to be timed.
std::uint64_t TimingWeight(const Call& call, std::uint64_t earlier_calls) {
  const std::int64_t threshold_us = call.settings().slowlog_log_slower_than;
  const bool is_fast =
      call.command().Is(kFast) || (call.command().Is(kFastWithOneKey) && call.keys().size() == 1);
  const bool sampled = is_fast && call.args().size() <= kFewArguments &&
                       (threshold_us < 0 || threshold_us >= kLowThresholdUs) &&
                       earlier_calls >= kCallsPerSample;
  if (!sampled) return 1;
  return earlier_calls % kCallsPerSample == kCallsPerSample - 1 ? kCallsPerSample : 0;
}

[[gnu::noinline]] std::vector<std::string_view> WordsToShow(const Call& call) {
  std::vector<std::string_view> words(call.args().begin(), call.args().end());
  if (call.hides_arguments()) {
    std::ranges::fill(std::span(words).subspan(call.command().name_words()), "(redacted)");
  }
  return words;
}

void ShowToMonitors(const Call& call) {
  if (call.services().monitors.empty() || call.command().Is(kAdmin)) return;
  const sessions::Peer& peer = call.session().peer;
  std::string source =
      peer.is_unix ? "unix:" + peer.address.substr(0, peer.address.rfind(':')) : peer.address;
  if (call.origin() == Origin::kScript) source = "lua";
  call.services().monitors.Show(call.now_us(), call.session().database, source, WordsToShow(call));
}

[[gnu::noinline]] void LogIfSlow(const Call& call, std::int64_t duration_us) {
  const config::Settings& settings = call.settings();
  if (settings.slowlog_log_slower_than < 0 || duration_us < settings.slowlog_log_slower_than)
    return;
  if (call.command().Is(kRunsTransaction)) return;  // Its commands are logged one by one.
  call.services().slow_log.Add({.unix_seconds = call.now_ms() / 1000,
                                .duration_us = duration_us,
                                .words = SlowLog::Abridge(WordsToShow(call)),
                                .client_address = call.session().peer.address,
                                .client_name = call.session().name},
                               settings.slowlog_max_len);
}

void RunHandler(Call& call) {
  const Command& command = call.command();
  keyspace::Keyspace& keyspace = call.services().keyspace;
  // The role may have changed between the dispatcher's check and the locks.
  if (command.Is(kWrite) && call.services().replication.role().is_replica() &&
      !command.Is(kSentToEveryGroup)) {
    return call.reply().Error(kReadOnlyReplica);
  }
  if (command.Is(kReadsDirectory) && call.services().replication.role().lacks_copy())
    return call.reply().Error(kNoCopyYet);
  if (call.request().names_reserved_key && command.Is(kWrite)) [[unlikely]] {
    return call.reply().Error(fmt::format("ERR keys that start with {} are reserved for the server",
                                          keyspace::kReservedPrefix));
  }
  if (keyspace.rolls_up() && !command.Is(kNamesSeries))
    keyspace.ExpireRelated(call.keys(), call.session().database, call.context());
  command.handler(call);
}

void CountOutcome(Call& call, CommandCounters& counters) {
  counters.calls.Add();
  if (call.reply().has_error_code()) {
    counters.failed.Add();
    const std::string code = call.reply().TakeErrorCode();
    if (!call.error_passed_on()) call.services().statistics.CountError(code);
  }
}

}  // namespace

void Invoke(Call& call) {
  const Command& command = call.command();
  Worker& worker = call.worker();
  CommandCounters& counters = worker.counters.commands[command.id];

  // A script is shown before the commands that it calls.
  if (command.Is(kRunsScript)) ShowToMonitors(call);
  const std::uint64_t weight = TimingWeight(call, counters.calls.value());
  const std::int64_t started_ns = weight > 0 ? worker.ReadClock() : 0;
  RunHandler(call);
  if (command.Is(kWrite)) worker.needs_log = true;
  if (weight > 0) {
    const std::int64_t duration_ns = std::max(worker.ReadClock(), started_ns) - started_ns;
    counters.nanoseconds.Add(weight * duration_ns);
    LogIfSlow(call, duration_ns / 1000);
  }
  if (!command.Is(kRunsScript)) ShowToMonitors(call);

  CountOutcome(call, counters);
}

void RecordCall(Call& call, std::int64_t duration_ns) {
  CommandCounters& counters = call.worker().counters.commands[call.command().id];
  counters.nanoseconds.Add(duration_ns);
  LogIfSlow(call, duration_ns / 1000);
  ShowToMonitors(call);
  CountOutcome(call, counters);
}

void InvokeNested(Request& request, const Call& outer, Origin origin, resp::Writer& reply) {
  if (request.command.prepare != nullptr) request.command.prepare(request, outer.worker());
  Call call(request, outer, origin, reply);
  Invoke(call);
}

[[gnu::noinline]] void Reject(Worker& worker, const Command* command, resp::Writer& reply,
                              std::string_view error) {
  reply.Error(error);
  worker.services.statistics.CountError(reply.TakeErrorCode());
  if (command != nullptr) worker.counters.commands[command->id].rejected.Add();
}

// Every write asks, and the calls would cost more than the checks.
[[gnu::flatten]] std::optional<std::string> WriteRefusal(const Worker& worker) {
  if (auto error = RefusalOfWriteByRole(worker)) return error;
  if (worker.services.persistence.rewriter().is_behind_data()) {
    return "LOADING Footfall is writing its log afresh after a full sync";
  }
  return DiskRefusal(worker);
}

std::optional<std::string> DiskRefusal(const Worker& worker) {
  persistence::Persistence& persistence = worker.services.persistence;
  if (persistence.aof().failing()) {
    if (const absl::Status why = persistence.aof().failure(); !why.ok())
      return LogFailureReply(why);
  }
  if (!persistence.saver().failing()) return {};
  if (!worker.settings->stop_writes_on_bgsave_error || worker.settings->save.empty()) return {};
  return "MISCONF Writes are refused because the snapshot cannot be saved. The server's log has "
         "the cause; see also stop-writes-on-bgsave-error.";
}

}  // namespace footfall::dispatch
