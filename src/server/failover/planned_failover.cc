#include "server/failover/planned_failover.h"

#include <algorithm>
#include <vector>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"

namespace footfall::failover {

using replication::Link;
using replication::Pause;

absl::Status PlannedFailover::Begin(const Plan& plan) {
  replication::Replication& replication = parts_.replication;
  const std::vector<replication::ReplicaStatus> replicas = replication.feed().status().replicas;
  if (state_ != State::kNone) return Error("ERR FAILOVER already in progress.");
  if (replication.role().is_replica())
    return Error("ERR FAILOVER is not valid when server is a replica.");
  if (replicas.empty()) return Error("ERR FAILOVER requires connected replicas.");
  if (plan.force && (!plan.timeout_ms || !plan.target)) {
    return Error("ERR FAILOVER with force option requires both a timeout and target HOST and IP.");
  }
  if (plan.target) {
    const auto found =
        std::ranges::find(replicas, *plan.target, &replication::ReplicaStatus::address);
    if (found == replicas.end())
      return Error("ERR FAILOVER target HOST and PORT is not a replica.");
    if (found->state != "online") return Error("ERR FAILOVER target replica is not online.");
  }

  spdlog::info("Failing over to {}", plan.target ? plan.target->ToString() : "any replica");
  plan_ = plan;
  begun_ms_ = parts_.clock.SteadyMillis();
  state_ = State::kWaitingForSync;
  replication.BeginPause(Pause::Reason::kFailover);
  replication.feed().AskForAcknowledgements();
  return absl::OkStatus();
}

void PlannedFailover::Abort(std::string_view reason) {
  spdlog::warn("The failover is given up: {}", reason);
  if (state_ == State::kInProgress) role_.Lead();
  End();
}

bool PlannedFailover::Step() {
  if (state_ == State::kNone) return false;
  const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
  if (state_ == State::kWaitingForSync) {
    AwaitReplica();
  } else if (state_ == State::kInProgress) {
    AwaitPromotion();
  }
  return true;
}

void PlannedFailover::AwaitReplica() {
  if (parts_.replication.role().is_replica()) return Abort("Sentinel has chosen another primary");
  std::vector<config::Address> ready = parts_.replication.feed().ReplicasAtEnd();
  std::erase_if(ready,
                [&](const config::Address& each) { return plan_.target.value_or(each) != each; });
  if (ready.empty()) {
    if (parts_.clock.SteadyMillis() - begun_ms_ < plan_.timeout_ms.value_or(INT64_MAX)) return;
    if (!plan_.force || !plan_.target) return Abort("no replica has caught up in time");
    ready.push_back(*plan_.target);
  }
  role_.Follow(ready.front(), {.promotion = Link::Promotion::kToAsk, .may_lose_data = true});
  state_ = State::kInProgress;
}

// While it is not known whether the replica has been promoted, the link goes on asking.
void PlannedFailover::AwaitPromotion() {
  const Link::Promotion promotion = parts_.replication.role().status().link.promotion;
  if (promotion == Link::Promotion::kRefused) return Abort("the replica has not taken over");
  if (promotion == Link::Promotion::kNone) End();
}

void PlannedFailover::End() {
  state_ = State::kNone;
  parts_.replication.EndPause(Pause::Reason::kFailover);
}

}  // namespace footfall::failover
