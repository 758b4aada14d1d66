#include "server/failover/sentinel_view.h"

#include <algorithm>

namespace footfall::failover {
namespace {

constexpr std::int64_t kSilentAfterMs = 5000;  // Two hellos have been missed by then.
constexpr std::int64_t kGoneAfterMs = 600'000;
// From the start of an election to the hello that names its winner.
constexpr std::int64_t kElectionMs = 3000;
constexpr std::size_t kMostSentinels = 1000;

}  // namespace

void SentinelView::Recall(const SentinelRecord& record) {
  const std::lock_guard lock(mutex_);
  record_ = record;
  highest_config_epoch_ = record.led_at_epoch;
  is_confirmed_ = record.sentinels == 0;
}

SentinelRecord SentinelView::record() const {
  const std::lock_guard lock(mutex_);
  return record_;
}

void SentinelView::Hear(const Hello& hello, std::int64_t client_id, int replicas,
                        std::int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  if (sentinels_.size() >= kMostSentinels && !sentinels_.contains(hello.sentinel)) return;
  if (record_.sentinels == 0) may_be_named_next_ = hello.config_epoch > record_.led_at_epoch;
  if (sentinels_.empty()) first_heard_ms_ = now_ms;
  sentinels_.insert_or_assign(hello.sentinel, Sentinel{hello, client_id, now_ms, replicas});
  record_.sentinels = std::max(record_.sentinels, CountHeardLately(now_ms));
  highest_config_epoch_ = Newest(now_ms).value_or(hello).config_epoch;
  if (hello.current_epoch > record_.current_epoch) {
    record_.current_epoch = hello.current_epoch;
    election_over_ms_ = now_ms + kElectionMs;
  }
}

bool SentinelView::IsSentinel(std::int64_t client_id) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(
      sentinels_, [&](const auto& entry) { return entry.second.client_id == client_id; });
}

std::int64_t SentinelView::CountInTouch(std::int64_t now_ms) const {
  const std::lock_guard lock(mutex_);
  return CountHeardLately(now_ms);
}

void SentinelView::NotePromotion() {
  const std::lock_guard lock(mutex_);
  record_.led_at_epoch = highest_config_epoch_;
  record_.sentinels = std::min<std::int64_t>(record_.sentinels, std::ssize(sentinels_));
  for (auto& [address, sentinel] : sentinels_) sentinel.replicas = 0;
  is_confirmed_ = may_be_named_next_ = true;
}

std::optional<Hello> SentinelView::News(std::int64_t now_ms) const {
  const std::lock_guard lock(mutex_);
  std::optional<Hello> newest = Newest(now_ms);
  return newest && newest->config_epoch > record_.led_at_epoch ? newest : std::nullopt;
}

void SentinelView::NoteOwnEpoch(std::int64_t config_epoch) {
  const std::lock_guard lock(mutex_);
  record_.led_at_epoch = config_epoch;
  may_be_named_next_ = false;
}

replication::Fence SentinelView::Judge(int replicas, std::int64_t now_ms) {
  using enum replication::Fence;
  const std::lock_guard lock(mutex_);
  const std::optional<Hello> newest = Newest(now_ms);
  if (newest && newest->config_epoch > record_.led_at_epoch) {
    if (!may_be_named_next_) return kReplaced;
    return is_confirmed_ ? kNone : kUnconfirmed;
  }
  // The other half could elect nobody, but may know of an election, and so gets time to say so.
  const std::int64_t twice_heard = 2 * CountHeardLately(now_ms);
  const bool half_will_do = is_confirmed_ || now_ms - first_heard_ms_ > kSilentAfterMs;
  if (newest && twice_heard + (half_will_do ? 1 : 0) > record_.sentinels) {
    record_.led_at_epoch = newest->config_epoch;  // It falls if the Sentinels are set up afresh.
    is_confirmed_ |= now_ms >= election_over_ms_;
  } else if (is_confirmed_) {
    // The others could only replace this server with a replica that is on their side.
    const auto knew_more = [&](const auto& entry) { return entry.second.replicas > replicas; };
    if (std::ranges::any_of(sentinels_, knew_more)) return kCutOff;
  }
  if (!is_confirmed_) return kUnconfirmed;
  ForgetTheGone(now_ms);
  return kNone;
}

std::optional<Hello> SentinelView::Newest(std::int64_t now_ms) const {
  std::optional<Hello> newest;
  for (const auto& [address, sentinel] : sentinels_) {
    if (now_ms - sentinel.heard_ms > kSilentAfterMs) continue;
    if (!newest || sentinel.hello.config_epoch > newest->config_epoch) newest = sentinel.hello;
  }
  return newest;
}

std::int64_t SentinelView::CountHeardLately(std::int64_t now_ms) const {
  return std::ranges::count_if(sentinels_, [&](const auto& entry) {
    return now_ms - entry.second.heard_ms <= kSilentAfterMs;
  });
}

void SentinelView::ForgetTheGone(std::int64_t now_ms) {
  const auto has_gone = [&](const auto& entry) {
    return now_ms - entry.second.heard_ms > kGoneAfterMs;
  };
  std::erase_if(sentinels_, has_gone);
  if (now_ms - first_heard_ms_ > kGoneAfterMs) {
    record_.sentinels = std::min<std::int64_t>(record_.sentinels, std::ssize(sentinels_));
  }
}

}  // namespace footfall::failover
