#include "server/failover/stack_exchange.h"

namespace footfall::failover {
namespace {

constexpr std::string_view kRoleChannel = "__Booksleeve_MasterChanged";
constexpr std::int64_t kFirstNoticeGapMs = 125;
constexpr std::int64_t kLastNoticeGapMs = 16'000;

}  // namespace

void StackExchangeNotices::OnRoleChange() {
  const std::lock_guard lock(mutex_);
  StartNotices();
}

void StackExchangeNotices::OnFormerPrimaryFollowing() {
  const std::lock_guard lock(mutex_);
  followed_ms_ = clock_.SteadyMillis();
  posed_to_.clear();
  StartNotices();
}

bool StackExchangeNotices::ShouldPoseAsReplica(const sessions::Session& session) {
  if (!session.library_name.starts_with("SE.Redis") || !session.library_version.starts_with("2."))
    return false;
  const std::lock_guard lock(mutex_);
  if (!followed_ms_ || session.peer.connected_ms > *followed_ms_) return false;
  if (!posed_to_.insert(session.peer.id).second) return false;
  StartNotices();  // So that it soon asks again.
  return true;
}

void StackExchangeNotices::Tick() {
  const std::lock_guard lock(mutex_);
  const std::int64_t now_ms = clock_.SteadyMillis();
  if (!next_notice_ms_ || now_ms < *next_notice_ms_) return;
  broker_.Publish(nullptr, kRoleChannel, "*");
  next_notice_ms_ = now_ms + notice_gap_ms_;
  notice_gap_ms_ *= 2;
  if (notice_gap_ms_ <= 2 * kLastNoticeGapMs) return;
  next_notice_ms_ = followed_ms_ = std::nullopt;
  posed_to_.clear();
}

void StackExchangeNotices::StartNotices() {
  next_notice_ms_ = clock_.SteadyMillis();
  notice_gap_ms_ = kFirstNoticeGapMs;
}

}  // namespace footfall::failover
