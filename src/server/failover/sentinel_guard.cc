#include "server/failover/sentinel_guard.h"

#include <chrono>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"
#include "server/remote/call.h"

namespace footfall::failover {
namespace {

constexpr std::int64_t kReplicaInTouchSeconds = 2;  // It acknowledges every second.
constexpr std::chrono::seconds kProbePatience{1};

}  // namespace

using replication::Fence;

void SentinelGuard::Recall() {
  const auto record = ReadSentinelRecord(parts_.persistence.files(), parts_.settings.Get()->dir);
  if (!record.ok())
    spdlog::warn("{}, so Sentinel is taken to be watching", Message(record.status()));
  stored_ = record.value_or(SentinelRecord{.sentinels = 1});
  view_.Recall(stored_);
}

void SentinelGuard::Hear(const Hello& hello, std::int64_t client_id) {
  view_.Hear(hello, client_id, CountReplicasInTouch(), parts_.clock.SteadyMillis());
}

void SentinelGuard::Step(remote::Dialer& dialer) {
  UpdateFence();
  const replication::Role::Status role = parts_.replication.role().status();
  const std::optional<Hello> news = view_.News(parts_.clock.SteadyMillis());
  if (news && !role.primary) {
    const bool is_expected_here = parts_.replication.role().fence() != Fence::kReplaced;
    if (IsThisServer(news->primary, dialer).value_or(is_expected_here)) {
      view_.NoteOwnEpoch(news->config_epoch);
    } else {
      StepDown(news->primary, role.term);
    }
    UpdateFence();
  }
  StoreRecord();
}

int SentinelGuard::CountReplicasInTouch() const {
  return parts_.replication.feed().CountReplicasHeardWithin(kReplicaInTouchSeconds);
}

void SentinelGuard::UpdateFence() {
  replication::Role& role = parts_.replication.role();
  Fence fence = Fence::kNone;
  if (!role.is_replica()) {
    fence = view_.Judge(CountReplicasInTouch(), parts_.clock.SteadyMillis());
    if (parts_.cluster.awaits_sentinel()) fence = Fence::kUnconfirmed;
  }
  if (fence == role.fence()) return;
  role.set_fence(fence);
  if (fence != Fence::kNone) return spdlog::warn("Refusing writes: {}", Explain(fence));
  if (!role.is_replica())
    spdlog::info("Sentinel has this server as the primary, so it takes writes");
}

// Empty if that server cannot be asked.
std::optional<bool> SentinelGuard::IsThisServer(const config::Address& address,
                                                remote::Dialer& dialer) const {
  std::optional<bool> answer;
  const auto ask = [&](remote::Channel& server) {
    const auto settings = parts_.settings.Get();
    FOOTFALL_RETURN_IF_ERROR(LogIn(server, settings->masteruser, settings->masterauth));
    const absl::StatusOr<remote::Reply> reply = Call(server, {"REPLCONF", "is-self", token_});
    if (reply.ok() && (!reply->is_error || reply->text.starts_with("ERR")))
      answer = !reply->is_error;
    return reply.status();
  };
  dialer.Dial(address.host, address.port, kProbePatience, ask).IgnoreError();
  return answer;
}

// It does what Sentinel would do some seconds later.
void SentinelGuard::StepDown(const config::Address& primary, replication::Role::Term term) {
  {
    const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
    if (parts_.replication.role().term() != term) return;
    spdlog::warn("Sentinel has replaced this server with {}", primary.ToString());
    // They ask Sentinel again when they reconnect. A cluster's are redirected instead.
    if (!parts_.cluster.enabled()) {
      parts_.clients.KillIf([](const sessions::Peer&, const sessions::Profile& profile) {
        return profile.type() == "normal";
      });
    }
    // What it held as the Sentinels' primary must not give way to a server that came back empty.
    role_.Follow(primary, {.may_lose_data = parts_.replication.role().fence() != Fence::kReplaced});
  }
  role_.Store().IgnoreError();
}

void SentinelGuard::StoreRecord() {
  const SentinelRecord record = view_.record();
  if (record == std::exchange(stored_, record)) return;
  const absl::Status status =
      WriteSentinelRecord(parts_.persistence.files(), parts_.settings.Get()->dir, record);
  if (!status.ok() && !absl::IsNotFound(status)) {
    spdlog::error("After a restart this server may not wait for Sentinel: {}", Message(status));
  }
}

}  // namespace footfall::failover
