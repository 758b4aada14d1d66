#include "server/replication/feed.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

namespace footfall::replication {
namespace {

constexpr std::string_view kPing = "*1\r\n$4\r\nPING\r\n";
constexpr std::string_view kAskForAck = "*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n";
// Redis does not look at GETACK's argument, so its replicas can take this too.
constexpr std::string_view kDrained = "*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$7\r\ndrained\r\n";

}  // namespace

FeedStatus Feed::status() const {
  const std::lock_guard lock(mutex_);
  FeedStatus status{history_.live(),
                    history_.id(),
                    history_.previous_id(),
                    history_.previous_end(),
                    history_.begin(),
                    history_.end(),
                    history_.allocated_bytes(),
                    {},
                    syncs_};
  for (const auto& [id, replica] : replicas_) {
    status.replicas.push_back(replica.status(clock_.SteadyMillis()));
  }
  return status;
}

void Feed::ResetCounts() {
  const std::lock_guard lock(mutex_);
  syncs_ = {};
}

bool Feed::IsAnyReplicaBehind(std::size_t bytes) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(replicas_, [&](const auto& entry) {
    return std::cmp_greater(history_.end() - entry.second.needed().value_or(history_.end()), bytes);
  });
}

int Feed::CountReplicasHeardWithin(std::int64_t seconds) const {
  const std::lock_guard lock(mutex_);
  return CountHeardWithin(seconds, clock_.SteadyMillis());
}

bool Feed::HaveReplicasEveryChange() const {
  const std::lock_guard lock(mutex_);
  return !leads_ || std::ranges::all_of(replicas_, [&](const auto& entry) {
    return !entry.second.will_acknowledge() || entry.second.HasAcknowledged(last_change_);
  });
}

std::vector<config::Address> Feed::ReplicasAtEnd() const {
  const std::lock_guard lock(mutex_);
  std::vector<config::Address> addresses;
  for (const auto& [id, replica] : replicas_) {
    if (replica.HasAcknowledged(history_.end())) addresses.push_back(replica.address());
  }
  return addresses;
}

void Feed::Tick() {
  const std::lock_guard lock(mutex_);
  settings_.Refresh();
  const std::int64_t now_ms = clock_.SteadyMillis();
  DropIf([&](Replica& replica) { return replica.Check(history_, *settings_, now_ms); });
  if (replicas_.empty() || !leads_ || !history_.live() || !pings_) {
    pinged_ms_ = now_ms;
  } else if ((now_ms - pinged_ms_) / 1000 >= settings_->repl_ping_replica_period) {
    pinged_ms_ = now_ms;
    Extend(kPing);
  }
  Extend("");  // Lets go of what a dropped replica held.
  ReviewAcknowledgements(now_ms);
  waiters_.Nudge();
}

void Feed::Lead() {
  const std::lock_guard lock(mutex_);
  leads_ = true;
  DropAll("this server has become a primary");
  if (!history_.live()) return;
  history_.Branch(RandomId());
  writer_.Restart();
  last_change_ = history_.end();
  asked_up_to_ = -1;
  stream_.set_tap(this);
}

void Feed::Follow() {
  const std::lock_guard lock(mutex_);
  leads_ = false;
  stream_.set_tap(nullptr);
  waiters_.FailAll();
}

void Feed::Restart(const Mark& mark) {
  const std::lock_guard lock(mutex_);
  DropAll("this server's data has been replaced");
  history_.Restart(mark.id, mark.offset);
  database_ = mark.database;
}

std::optional<Mark> Feed::mark() const {
  const std::lock_guard lock(mutex_);
  if (!history_.live()) return std::nullopt;
  return Mark{history_.id(), history_.end(), database_};
}

void Feed::ContinueAs(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (id == history_.id()) return;
  DropAll("this server has a new primary");
  history_.Branch(id);
}

void Feed::Relay(std::string_view bytes, int database) {
  const std::lock_guard lock(mutex_);
  database_ = database;
  Extend(bytes);
}

void Feed::Abandon() {
  const std::lock_guard lock(mutex_);
  DropAll("this server needs a full sync");
  history_.Abandon();
}

void Feed::Append(const changes::Record& record) {
  const std::lock_guard lock(mutex_);
  writer_.Write(record, scratch_);
  database_ = record.last_database;
  Extend(scratch_.buffer().view());
  last_change_ = history_.end();
  scratch_.Clear();
  scratch_.buffer().Trim();
}

void Feed::Announce(std::string_view commands) {
  const std::lock_guard lock(mutex_);
  if (leads_ && history_.live()) Extend(commands);
}

void Feed::AskForAcknowledgements() { Announce(kAskForAck); }

void Feed::AnnounceDrained() {
  const std::lock_guard lock(mutex_);
  if (!leads_ || !history_.live()) return;
  Extend(kDrained);
  asked_up_to_ = last_change_;  // So that no WAIT adds to the stream after it.
}

void Feed::Extend(std::string_view bytes) {
  history_.Append(bytes);
  Offset oldest = history_.end() - static_cast<Offset>(settings_->repl_backlog_size);
  for (auto& [id, replica] : replicas_) {
    oldest = std::min(oldest, replica.needed().value_or(oldest));
    if (replica.state() == State::kStreaming && !bytes.empty()) replica.Wake();
  }
  history_.KeepFrom(oldest);
}

bool Feed::CanContinue(const Mark& from) const {
  const std::lock_guard lock(mutex_);
  return history_.CanContinue(from.id, from.offset);
}

bool Feed::Attach(sessions::Session& session, const std::optional<Mark>& psync) {
  const std::lock_guard lock(mutex_);
  if (replicas_.empty()) pinged_ms_ = clock_.SteadyMillis();
  Replica& replica =
      replicas_.try_emplace(session.peer.id, session, psync.has_value(), clock_.SteadyMillis())
          .first->second;
  ReplicaSession::Of(session).Attach(std::bind_front(&Feed::Fill, this));
  if (psync && replica.wants_stream() && history_.CanContinue(psync->id, psync->offset)) {
    ++syncs_.partial;
    spdlog::info("Replica {} resumes, {} bytes behind", replica.name(),
                 history_.end() - psync->offset);
    replica.Continue(history_, psync->offset);
    return false;
  }
  ++syncs_.full;
  syncs_.refused_partial += psync && psync->id != "?" ? 1 : 0;
  spdlog::info("Replica {} needs a full sync", replica.name());
  return true;
}

bool Feed::Fill(sessions::Session& session) {
  const std::lock_guard lock(mutex_);
  const auto found = replicas_.find(session.peer.id);
  if (found == replicas_.end()) return false;
  if (found->second.is_congested()) congestion_eased_.notify_one();
  return found->second.Fill(session, history_, clock_.SteadyMillis());
}

void Feed::Acknowledge(const sessions::Session& session, Offset offset) {
  const std::lock_guard lock(mutex_);
  const auto found = replicas_.find(session.peer.id);
  if (found == replicas_.end()) return;
  const std::int64_t now_ms = clock_.SteadyMillis();
  found->second.Acknowledge(offset, now_ms);
  ReviewAcknowledgements(now_ms);
}

// It waits for all clients' changes, since a PFADD that changed nothing relies on another's.
std::optional<std::int64_t> Feed::Wait(sessions::Session& session, std::int64_t replicas,
                                       std::optional<std::int64_t> deadline_ms, bool may_wait) {
  const std::lock_guard lock(mutex_);
  const std::int64_t count = leads_ ? CountAt(last_change_) : 0;
  if (count >= replicas || !may_wait || !leads_) return count;
  waiters_.Add(session, {last_change_, replicas, deadline_ms});
  if (history_.live() && std::exchange(asked_up_to_, last_change_) < last_change_) {
    Extend(kAskForAck);
  }
  return std::nullopt;
}

void Feed::Forget(const sessions::Session& session) {
  if (!session.is_replica() && !session.may_wait_for_ever) return;
  const std::lock_guard lock(mutex_);
  waiters_.Remove(session.peer.id);
  if (const auto gone = replicas_.extract(session.peer.id)) {
    spdlog::info("Replica {} has gone", gone.mapped().name());
    congestion_eased_.notify_one();
    ReviewAcknowledgements(clock_.SteadyMillis());
  }
}

bool Feed::IsSnapshotDue() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(replicas_, [&](const auto& entry) {
    const Replica& replica = entry.second;
    const std::int64_t waited_seconds = (clock_.SteadyMillis() - replica.attached_ms()) / 1000;
    return replica.state() == State::kAwaitingSnapshot &&
           (!replica.wants_stream() || waited_seconds >= settings_->repl_diskless_sync_delay);
  });
}

Mark Feed::BeginSnapshot() {
  const std::lock_guard lock(mutex_);
  // A backup alone does not start the history, which costs every write a little from then on.
  const auto wants_stream = [](const auto& entry) { return entry.second.wants_stream(); };
  if (leads_ && !history_.live() && std::ranges::any_of(replicas_, wants_stream)) {
    history_.Restart(RandomId(), history_.end());
    last_change_ = history_.end();
    stream_.set_tap(this);
  }
  if (!leads_ && !history_.live()) DropAll("this server has not synced yet");
  writer_.Restart();
  Mark mark{history_.id(), history_.end(), database_};
  for (auto& [id, replica] : replicas_) {
    if (replica.state() == State::kAwaitingSnapshot) replica.BeginSnapshot(mark);
  }
  return mark;
}

bool Feed::AddToSnapshot(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  congestion_eased_.wait(lock, [&] {
    return std::ranges::none_of(replicas_,
                                [](const auto& each) { return each.second.is_congested(); });
  });
  bool is_wanted = false;
  for (auto& [id, replica] : replicas_) {
    if (replica.state() != State::kReceivingSnapshot) continue;
    replica.AddToSnapshot(bytes);
    is_wanted = true;
  }
  return is_wanted;
}

void Feed::EndSnapshot() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, replica] : replicas_) {
    if (replica.state() == State::kReceivingSnapshot) replica.EndSnapshot();
  }
}

void Feed::CancelSnapshot() {
  const std::lock_guard lock(mutex_);
  DropIf([](Replica& replica) -> std::optional<std::string_view> {
    if (replica.state() > State::kReceivingSnapshot) return std::nullopt;
    return "its full sync was cancelled";
  });
}

void Feed::DropIf(absl::FunctionRef<std::optional<std::string_view>(Replica&)> reason) {
  for (auto entry = replicas_.begin(); entry != replicas_.end();) {
    Replica& replica = entry->second;
    const std::optional<std::string_view> why = reason(replica);
    if (why) {
      spdlog::warn("Dropping replica {}: {}", replica.name(), *why);
      syncs_.dropped_at_limit += why == Replica::kOverLimit ? 1 : 0;
      replica.Disconnect();
      congestion_eased_.notify_one();
    }
    entry = why ? replicas_.erase(entry) : std::next(entry);
  }
}

void Feed::DropAll(std::string_view reason) {
  DropIf([&](Replica&) { return std::optional(reason); });
  replicas_in_touch_ = 0;
}

std::int64_t Feed::CountAt(Offset offset) const {
  return std::ranges::count_if(
      replicas_, [&](const auto& each) { return each.second.HasAcknowledged(offset); });
}

int Feed::CountHeardWithin(std::int64_t seconds, std::int64_t now_ms) const {
  return static_cast<int>(std::ranges::count_if(replicas_, [&](const auto& each) {
    return each.second.HasAcknowledged(0) && each.second.lag_seconds(now_ms) <= seconds;
  }));
}

void Feed::ReviewAcknowledgements(std::int64_t now_ms) {
  replicas_in_touch_ = CountHeardWithin(settings_->min_replicas_max_lag, now_ms);
  waiters_.Answer([&](Offset offset) { return CountAt(offset); }, now_ms);
}

}  // namespace footfall::replication
