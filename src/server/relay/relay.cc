#include "server/relay/relay.h"

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "data/keyspace/shard_lock.h"
#include "data/persistence/persistence.h"
#include "server/dispatch/busy_scripts.h"
#include "server/dispatch/confirmation.h"
#include "server/dispatch/errors.h"
#include "server/relay/policy_errand.h"

namespace footfall::relay {
namespace {

constexpr std::chrono::milliseconds kTickPeriod{100};
constexpr std::chrono::seconds kLongestFirstRound{1};

}  // namespace

class Relay::Loop final : public Courier {
 public:
  explicit Loop(const dispatch::Services& services) : services_(services) {}

  // Runs tasks on the calling thread, for as long as that holds or until the time is up.
  void RunWhile(absl::FunctionRef<bool()> condition, std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (condition() && io_.run_one_until(deadline) > 0) {
    }
  }

  void StartThread() {
    thread_ = std::thread([this] { io_.run(); });
  }

  void Stop() {
    io_.stop();
    if (thread_.joinable()) thread_.join();
  }

  void Post(std::function<void()> task) { asio::post(io_, std::move(task)); }

  void PostAfter(std::chrono::milliseconds delay, std::function<void()> task) override {
    const auto timer = std::make_shared<asio::steady_timer>(io_, delay);
    timer->async_wait([timer, task = std::move(task)](std::error_code) { task(); });
  }

  void Ask(const config::Address& node, const std::vector<std::string>& command,
           std::chrono::milliseconds patience, remote::Peers::Done done) override {
    using Answer = remote::Peers::Answer;
    services_.peers->Ask(
        node, command, patience, [this, done = std::move(done)](const Answer& answer) mutable {
          // The status is made anew there: see Unshared.
          Post([done = std::move(done), code = answer.status().code(),
                why = std::string(Message(answer.status())),
                reply = answer.ok() ? *answer : remote::Reply()] {
            done(code == absl::StatusCode::kOk ? Answer(reply) : Answer(absl::Status(code, why)));
          });
        });
  }

  Outcome WithOwnPolicies(absl::FunctionRef<Outcome(OwnPolicies&)> change) override {
    dispatch::Worker worker(services_, counters_, [] {});
    Outcome outcome;
    {
      const keyspace::ShardLock lock(services_.keyspace, keyspace::kAllShards,
                                     [&] { return services_.busy_scripts.any(); });
      if (lock.gave_up()) return {std::string(dispatch::kBusy)};
      const std::int64_t now_ms = services_.clock.NowMillis();
      OwnPolicies own(worker, {now_ms, now_ms, &worker.journal, worker.author}, /*commits=*/true);
      outcome = change(own);
      worker.journal.Commit();
    }
    if (worker.needs_log && outcome.error.empty()) outcome.error = AwaitLog();
    return outcome;
  }

 private:
  // Gives an error reply, or "".
  std::string AwaitLog() {
    persistence::AofWriter& aof = services_.persistence.aof();
    const changes::Position end = services_.persistence.changes().end();
    if (!aof.on() || aof.Commit(end, services_.settings.Get()->appendfsync)) return "";
    const auto result = std::make_shared<std::promise<std::string>>();
    std::future<std::string> error = result->get_future();
    aof.Await(end, [result](const absl::Status& status) {
      result->set_value(status.ok() ? "" : dispatch::LogFailureReply(status));
    });
    while (error.wait_for(kTickPeriod) != std::future_status::ready) {
      if (io_.stopped()) return "ERR The server is stopping";
    }
    return error.get();
  }

  const dispatch::Services& services_;
  dispatch::ThreadCounters counters_;  // Which nobody reads.
  asio::io_context io_;
  std::thread thread_;
};

Relay::Relay(const dispatch::Services& services)
    : services_(services), loop_(std::make_unique<Loop>(services)), watch_(services, *loop_) {}

Relay::~Relay() { loop_->Stop(); }

void Relay::Start() {
  Tick();
  loop_->RunWhile([&] { return watch_.awaits_answers(); }, kLongestFirstRound);
  loop_->StartThread();
}

void Relay::Tick() {
  if (services_.cluster.enabled()) {
    watch_.Tick();
    outbox_.Tick();
  }
  loop_->PostAfter(kTickPeriod, [this] { Tick(); });
}

void Relay::Carry(PolicyOrder order, std::function<void(Outcome)> done) {
  loop_->Post([this, order = std::move(order), done = std::move(done)] {
    errands_.emplace_back(order, done);
    if (errands_.size() == 1) StartNextErrand();
  });
}

void Relay::StartNextErrand() {
  StartErrand(services_, *loop_, errands_.front().first, [this](Outcome outcome) {
    errands_.front().second(std::move(outcome));
    // Posted, or errands that end at once would nest.
    loop_->Post([this] {
      errands_.pop_front();
      if (!errands_.empty()) StartNextErrand();
    });
  });
}

}  // namespace footfall::relay
