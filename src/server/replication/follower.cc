#include "server/replication/follower.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"
#include "server/remote/call.h"
#include "server/replication/applier.h"
#include "server/replication/history_file.h"

namespace footfall::replication {
namespace {

using std::chrono::steady_clock;
using namespace std::chrono_literals;

// Redis starts its stream on an ACK, but misses one that comes before it has seen its child exit.
constexpr auto kFirstAckPeriod = 50ms;
constexpr auto kAckPeriod = 1000ms;
constexpr auto kLongestWaitForInput = 50ms;  // A drain may be wanted meanwhile.
constexpr auto kFirstRetryDelay = 50ms;
constexpr auto kLongestRetryDelay = 1000ms;

}  // namespace

Follower::Follower(LocalServer server, remote::TlsSource tls)
    : server_(std::move(server)), role_(server_.replication.role()), dialer_(std::move(tls)) {
  {
    const keyspace::ShardLock lock(server_.keyspace, keyspace::kAllShards);
    role_.NoteStartingData(server_.keyspace);
  }
  role_.set_interrupt([this] { dialer_.Interrupt(); });
  thread_ = std::thread(&Follower::Run, this);
}

Follower::~Follower() {
  role_.set_interrupt(nullptr);
  dialer_.Stop();
  thread_.join();
}

void Follower::Run() {
  std::chrono::milliseconds delay = kFirstRetryDelay;
  while (dialer_.Resume()) {
    const Role::Status role = role_.status();
    if (!role.primary || role.link.has_stopped()) {
      dialer_.Sleep(1h);
      continue;
    }
    const absl::Status why =
        dialer_.Dial(role.primary->host, role.primary->port,
                     std::chrono::seconds(server_.settings.Get()->repl_timeout),
                     [&](remote::Channel& primary) { return Follow(primary, role.term); });
    if (role_.is_link_up()) delay = kFirstRetryDelay;
    NoteFailure(role, why);
    delay = dialer_.Sleep(delay) ? std::min(2 * delay, kLongestRetryDelay) : kFirstRetryDelay;
  }
}

absl::Status Follower::Follow(remote::Channel& primary, Term term) {
  FOOTFALL_RETURN_IF_ERROR(CheckLog());
  const absl::StatusOr<bool> drains =
      Introduce(primary, *server_.settings.Get(), role_.status().link.was_replaced);
  if (!drains.ok()) return drains.status();
  role_.UpdateLink(term, [&](Link& link) {
    link.is_catching_up = true;
    if (*drains) link.drain = Link::Drain::kNotWanted;
  });
  const absl::StatusOr<Agreement> agreement = Agree(primary, term);
  if (!agreement.ok()) return agreement.status();

  Applier applier(server_, term, primary);
  if (agreement->needs_snapshot) {
    role_.UpdateLink(term, [](Link& link) { link.state = Link::State::kSyncing; });
    FOOTFALL_RETURN_IF_ERROR(applier.TakeSnapshot(agreement->mark));
    server_.after_full_sync();
    // It is not fit to be promoted before then. Newlines keep the link alive.
    while (server_.persistence.rewriter().is_behind_data() && dialer_.Sleep(kFirstAckPeriod)) {
      FOOTFALL_RETURN_IF_ERROR(primary.Write("\n"));
    }
    FOOTFALL_RETURN_IF_ERROR(CheckLog());
  } else {
    FOOTFALL_RETURN_IF_ERROR(applier.Continue(agreement->mark));
  }
  StoreHistoryId(server_, agreement->mark.id);
  spdlog::info("In step with the primary after a {} sync",
               agreement->needs_snapshot ? "full" : "partial");
  role_.UpdateLink(term, [&](Link& link) {
    link = {.state = Link::State::kUp,
            .drain = link.drain,
            .heard_ms = server_.clock.SteadyMillis(),
            .skipped_commands = link.skipped_commands};
  });
  return Stream(primary, applier, term);
}

absl::StatusOr<Agreement> Follower::Agree(remote::Channel& primary, Term term) {
  using enum Link::Promotion;
  const std::optional<Mark> own = server_.replication.feed().mark();
  bool asks_for_promotion = false;
  role_.UpdateLink(term, [&](Link& link) {
    asks_for_promotion = link.promotion == kToAsk || link.promotion == kAsked;
    if (asks_for_promotion) link.promotion = kAsked;
  });
  if (!asks_for_promotion || !own) return AskForSync(primary, own);

  const auto agreement = AskForPromotion(primary, *own);
  if (!agreement.ok()) return agreement.status();
  role_.UpdateLink(term, [&](Link& link) { link.promotion = *agreement ? kNone : kRefused; });
  if (*agreement) return **agreement;
  return absl::UnavailableError("it will not become the primary");
}

absl::Status Follower::Stream(remote::Channel& primary, Applier& applier, Term term) {
  steady_clock::time_point heard = steady_clock::now();
  steady_clock::time_point next_ack = heard;
  std::chrono::milliseconds ack_period = kFirstAckPeriod;
  while (true) {
    FOOTFALL_RETURN_IF_ERROR(CheckLog());
    FOOTFALL_RETURN_IF_ERROR(applier.ApplyInput());
    FOOTFALL_RETURN_IF_ERROR(AdvanceDrain(primary, applier, term));
    if (applier.TakeAckRequest() || steady_clock::now() >= next_ack) {
      FOOTFALL_RETURN_IF_ERROR(
          Send(primary, {"REPLCONF", "ACK", std::to_string(applier.offset())}));
      next_ack = steady_clock::now() + ack_period;
      ack_period = std::min(2 * ack_period, kAckPeriod);
    }

    const absl::StatusOr<bool> received = primary.Receive(kLongestWaitForInput);
    if (!received.ok()) return received.status();
    if (*received) {
      heard = steady_clock::now();
      role_.UpdateLink(term, [&](Link& link) { link.heard_ms = server_.clock.SteadyMillis(); });
    } else if (steady_clock::now() - heard > server_.settings.Get()->repl_timeout * 1s) {
      return absl::UnavailableError("it has been silent for longer than repl-timeout");
    }
  }
}

absl::Status Follower::AdvanceDrain(remote::Channel& primary, Applier& applier, Term term) {
  using enum Link::Drain;
  const bool is_drained = applier.TakeDrainedNotice();
  bool asks = false;
  role_.UpdateLink(term, [&](Link& link) {
    if (link.drain == kAsked && is_drained) link.drain = kDone;
    asks = link.drain == kWanted;
    if (asks) link.drain = kAsked;
  });
  return asks ? Send(primary, {"REPLCONF", "drain", "now"}) : absl::OkStatus();
}

// Changes that the log cannot take would pile up in memory.
absl::Status Follower::CheckLog() const {
  persistence::Persistence& persistence = server_.persistence;
  if (!persistence.aof().failing() && !persistence.rewriter().is_behind_data())
    return absl::OkStatus();
  return absl::UnavailableError("this server's log is not being written");
}

void Follower::NoteFailure(const Role::Status& role, const absl::Status& why) {
  const bool halts = !absl::IsUnavailable(why) && !absl::IsDataLoss(why);
  role_.UpdateLink(role.term, [&](Link& link) {
    if (halts) {
      spdlog::error("Stopped following {}, until REPLICAOF is given again: {}",
                    role.primary->ToString(), Message(why));
    } else if (link.error != Message(why)) {
      spdlog::warn("The link to {} is down: {}", role.primary->ToString(), Message(why));
    }
    if (link.state == Link::State::kUp) link.down_since_ms = server_.clock.SteadyMillis();
    link.state = halts ? Link::State::kHalted : Link::State::kConnecting;
    link.drain = Link::Drain::kUnavailable;
    link.is_catching_up = false;
    if (absl::IsAborted(why)) link.state = Link::State::kKeepsData;
    if (link.promotion == Link::Promotion::kToAsk) link.promotion = Link::Promotion::kRefused;
    link.error = Message(why);
  });
}

}  // namespace footfall::replication
