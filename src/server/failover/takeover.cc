#include "server/failover/takeover.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"

namespace footfall::failover {
namespace {

constexpr std::int64_t kSilentPrimaryMs = 1000;  // It may be the reason for the failover.
constexpr std::int64_t kLongestDrainMs = 10'000;
// If no hello has come by then, Sentinel has given the failover up.
constexpr std::int64_t kLongestPauseMs = kLongestDrainMs + 5000;

}  // namespace

using replication::Link;

bool Takeover::Begin() {
  replication::Role& role = parts_.replication.role();
  if (is_under_way_ && term_ == role.term()) return true;
  term_ = role.term();
  begun_ms_ = parts_.clock.SteadyMillis();
  is_under_way_ = false;
  role.UpdateLink(term_, [&](Link& link) {
    if (link.drain == Link::Drain::kUnavailable) return;
    link.drain = Link::Drain::kWanted;
    is_under_way_ = true;
  });
  return is_under_way_;
}

bool Takeover::Step() {
  if (is_drain_requested_.exchange(false)) Drain();
  if (is_under_way_ && LeadOnceDrained()) role_.Store().IgnoreError();
  return is_under_way_;
}

void Takeover::Drain() {
  const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
  if (parts_.replication.role().is_replica()) return;
  spdlog::info("Pausing writes, as Sentinel is promoting a replica");
  parts_.replication.BeginPause(replication::Pause::Reason::kTakeover,
                                {.end_ms = parts_.clock.SteadyMillis() + kLongestPauseMs});
  parts_.replication.feed().AnnounceDrained();
}

// Sentinel gives the failover up in turn, once its failover-timeout has passed.
void Takeover::GiveUp() {
  spdlog::warn("Not taking over: the primary is alive, and this server has not caught up with it");
  is_under_way_ = false;
  parts_.replication.role().UpdateLink(term_,
                                       [](Link& link) { link.drain = Link::Drain::kNotWanted; });
}

// True if it now leads.
bool Takeover::LeadOnceDrained() {
  const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
  const replication::Role::Status role = parts_.replication.role().status();
  if (role.term != term_) return is_under_way_ = false;

  if (role.link.drain != Link::Drain::kDone) {
    const std::int64_t now_ms = parts_.clock.SteadyMillis();
    const bool is_silent = role.link.state == Link::State::kUp &&
                           now_ms - std::max(role.link.heard_ms, begun_ms_) >= kSilentPrimaryMs;
    if (role.link.drain != Link::Drain::kUnavailable && !is_silent) {
      if (now_ms - begun_ms_ >= kLongestDrainMs) GiveUp();
      return false;
    }
    spdlog::warn("Taking over without the primary's word that it has sent every write");
  }
  is_under_way_ = false;
  role_.Lead();
  return true;
}

}  // namespace footfall::failover
