#include "server/relay/outbox.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <spdlog/spdlog.h>

#include "server/cluster/topology.h"
#include "server/remote/answers.h"
#include "server/replication/replication.h"

namespace footfall::relay {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{512} << 10;
constexpr std::chrono::seconds kPatienceForBatch{10};
constexpr std::int64_t kResendAfterMs = 100;
// After this many in a row a batch is given up. A node that is down has no subscribers.
constexpr int kMostRefusals = 3;

}  // namespace

void Outbox::Send(std::string_view channel, std::string_view payload) {
  Publication message{std::string(channel), std::string(payload),
                      !services_.replication.role().is_replica()};
  std::unique_lock lock(mutex_);
  FollowLayout();
  bytes_ += message.bytes();
  messages_.push_back(std::move(message));
  SendWhatIsDue(lock);
}

void Outbox::Tick() {
  std::unique_lock lock(mutex_);
  FollowLayout();
  SendWhatIsDue(lock);
}

void Outbox::FollowLayout() {
  const std::uint64_t version = services_.cluster.version();
  if (std::exchange(layout_version_, version) == version) return;
  const std::shared_ptr<const cluster::Layout> layout = services_.cluster.layout();
  std::map<std::string, Recipient> earlier = std::exchange(recipients_, {});
  for (std::size_t index = 0; index < layout->map().groups().size(); ++index) {
    for (const cluster::Node& node : layout->map().groups()[index].nodes) {
      if (layout->IsSelf(node)) continue;
      const std::string name = node.address.ToString();
      const auto known = earlier.find(name);
      Recipient& recipient = recipients_[name];
      recipient = known != earlier.end() ? known->second
                                         : Recipient{.address = node.address, .next = end()};
      recipient.is_in_own_group = layout->IsOwnGroup(index);
    }
  }
}

void Outbox::SendWhatIsDue(std::unique_lock<std::mutex>& lock) {
  std::vector<Batch> batches;
  for (auto& [name, recipient] : recipients_) {
    if (recipient.is_busy || recipient.next == end()) continue;
    if (recipient.resume_ms != 0 && services_.clock.SteadyMillis() < recipient.resume_ms) {
      if (recipient.takes_no_part) recipient.next = end();
      continue;
    }
    Batch batch = NextBatch(recipient);
    if (batch.command.empty()) {
      recipient.next = batch.end;
    } else {
      recipient.is_busy = true;
      batches.push_back(std::move(batch));
    }
  }
  DropOld();
  lock.unlock();

  for (const Batch& batch : batches) {
    services_.peers->Ask(
        batch.address, batch.command, kPatienceForBatch,
        [this, address = batch.address, batch_end = batch.end](
            const remote::Peers::Answer& answer) { OnAnswer(address, batch_end, answer); });
  }
}

Outbox::Batch Outbox::NextBatch(const Recipient& recipient) const {
  Batch batch{.address = recipient.address, .end = recipient.next};
  for (std::size_t bytes = 0; batch.end < end() && bytes < kBatchBytes; ++batch.end) {
    const Publication& message = messages_[static_cast<std::size_t>(batch.end - first_)];
    if (message.is_in_stream && recipient.is_in_own_group) continue;
    if (batch.command.empty()) batch.command = {"PEER", "PUBLISH", services_.identity.run_id};
    batch.command.push_back(std::to_string(batch.end));
    batch.command.push_back(message.channel);
    batch.command.push_back(message.payload);
    bytes += message.bytes();
  }
  return batch;
}

void Outbox::DropOld() {
  Number needed = end();
  for (const auto& [name, recipient] : recipients_) needed = std::min(needed, recipient.next);
  while (first_ < needed || (bytes_ > kMostBytes && messages_.size() > 1)) {
    bytes_ -= messages_.front().bytes();
    messages_.pop_front();
    ++first_;
  }
  if (first_ == needed) return;
  for (auto& [name, recipient] : recipients_) Skip(recipient, first_, "it is too far behind");
}

void Outbox::Skip(Recipient& recipient, Number next, std::string_view why) {
  if (recipient.next >= next) return;
  recipient.next = next;
  if (!std::exchange(recipient.has_missed, true))
    spdlog::warn("Node {} misses published messages: {}", recipient.address.ToString(), why);
}

void Outbox::OnAnswer(const config::Address& address, Number batch_end,
                      const remote::Peers::Answer& answer) {
  const std::string failure = remote::FailureOf(answer);
  std::unique_lock lock(mutex_);
  const auto found = recipients_.find(address.ToString());
  if (found == recipients_.end()) return;
  Recipient& recipient = found->second;
  recipient.is_busy = false;
  const bool took_no_part = std::exchange(recipient.takes_no_part, remote::TakesNoPart(answer));
  const bool is_refused = absl::IsUnavailable(answer.status()) || failure.starts_with("ERR");
  recipient.refusals = is_refused ? std::min(recipient.refusals + 1, kMostRefusals) : 0;

  if (failure.empty()) {
    if (recipient.next < batch_end) recipient.has_missed = false;
    recipient.next = std::max(recipient.next, batch_end);
    recipient.resume_ms = 0;
  } else if (recipient.takes_no_part) {
    if (!took_no_part) remote::WarnThatItTakesNoPart(address, "Published messages", answer);
    recipient.resume_ms = services_.clock.SteadyMillis() + remote::kLeaveAloneMs;
  } else {
    // Only that batch: the node may be back for those that were published since.
    if (recipient.refusals == kMostRefusals) Skip(recipient, batch_end, failure);
    recipient.resume_ms = services_.clock.SteadyMillis() + kResendAfterMs;
  }
  SendWhatIsDue(lock);
}

}  // namespace footfall::relay
