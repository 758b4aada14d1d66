#include "server/replication/replica.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace footfall::replication {
namespace {

// What a session's replies are topped up to, and what may wait behind them during a snapshot.
constexpr std::size_t kFillBytes = std::size_t{256} << 10;
constexpr std::size_t kCongestedBytes = 4 * kFillBytes;

config::Address AddressOf(const sessions::Session& session, const ReplicaOptions& options) {
  const config::Address seen =
      config::Address::Parse(session.peer.address).value_or(config::Address{"127.0.0.1"});
  return {options.host.empty() ? seen.host : options.host, options.port};
}

}  // namespace

Replica::Replica(sessions::Session& session, bool sent_psync, std::int64_t now_ms)
    : post_(session.post),
      options_(ReplicaSession::Of(session).options()),
      address_(AddressOf(session, options_)),
      sent_psync_(sent_psync),
      attached_ms_(now_ms),
      heard_ms_(now_ms),
      kept_alive_ms_(now_ms) {}

ReplicaStatus Replica::status(std::int64_t now_ms) const {
  constexpr std::string_view kNames[] = {"wait_bgsave", "send_bulk", "send_bulk", "online"};
  return {address_, kNames[static_cast<int>(state_)], std::max<Offset>(acknowledged_, 0),
          lag_seconds(now_ms)};
}

std::optional<Offset> Replica::needed() const {
  if (state_ == State::kAwaitingSnapshot || !wants_stream()) return std::nullopt;
  return next_;
}

bool Replica::HasAcknowledged(Offset offset) const {
  return state_ == State::kStreaming && sent_psync_ && acknowledged_ >= offset;
}

bool Replica::is_congested() const {
  return state_ == State::kReceivingSnapshot && queued_.size() > kCongestedBytes;
}

void Replica::Continue(const History& history, Offset offset) {
  state_ = State::kStreaming;
  next_ = acknowledged_ = offset;
  Queue(options_.takes_new_id ? fmt::format("+CONTINUE {}\r\n", history.id()) : "+CONTINUE\r\n");
}

void Replica::BeginSnapshot(const Mark& mark) {
  state_ = State::kReceivingSnapshot;
  next_ = mark.offset;
  if (sent_psync_) Queue(fmt::format("+FULLRESYNC {} {}\r\n", mark.id, mark.offset));
  if (!options_.takes_end_mark) return;
  end_mark_ = RandomId();
  Queue(fmt::format("$EOF:{}\r\n", end_mark_));
}

void Replica::AddToSnapshot(std::string_view bytes) {
  if (options_.takes_end_mark) return Queue(bytes);
  gathered_ += bytes;
}

// A replica finds the mark only at the end of what it has read, so nothing may follow it at once.
void Replica::EndSnapshot() {
  state_ = options_.takes_end_mark || !wants_stream() ? State::kLoading : State::kStreaming;
  if (options_.takes_end_mark) return Queue(end_mark_);
  Queue(fmt::format("${}\r\n", gathered_.size()));
  Queue(std::exchange(gathered_, {}));
}

void Replica::Acknowledge(Offset offset, std::int64_t now_ms) {
  if (state_ == State::kLoading && wants_stream()) {
    state_ = State::kStreaming;
    Wake();
  }
  if (state_ != State::kStreaming) return;
  acknowledged_ = std::max(acknowledged_, std::min(offset, next_));
  heard_ms_ = now_ms;
}

void Replica::Queue(std::string_view bytes) {
  queued_.Append(bytes);
  Wake();
}

void Replica::Wake() {
  if (!std::exchange(woken_, true)) post_([](sessions::Session&) {});
}

bool Replica::Fill(sessions::Session& session, const History& history, std::int64_t now_ms) {
  resp::Buffer& out = session.reply.buffer();
  const auto room = [&] { return kFillBytes - std::min(out.size(), kFillBytes); };
  if (state_ != State::kStreaming) heard_ms_ = std::max(heard_ms_, session.active_ms);

  if (const std::string_view part = queued_.view().substr(0, room()); !part.empty()) {
    out.Append(part);
    queued_.Consume(part.size());
    if (queued_.empty()) queued_.Trim();
    heard_ms_ = now_ms;
  }
  const bool streams = state_ == State::kStreaming && queued_.empty();
  if (streams) next_ = history.CopyTo(out, next_, room());
  woken_ = !queued_.empty() || (streams && next_ < history.end());
  return woken_;
}

std::optional<std::string_view> Replica::Check(const History& history,
                                               const config::Settings& settings,
                                               std::int64_t now_ms) {
  const bool waits_for_us = state_ <= State::kReceivingSnapshot && queued_.empty();
  if (waits_for_us && end_mark_.empty() && now_ms - kept_alive_ms_ >= 1000) {
    kept_alive_ms_ = now_ms;
    Queue("\n");
  }
  // After SYNC a replica never acknowledges.
  if (waits_for_us || (state_ == State::kStreaming && !sent_psync_)) heard_ms_ = now_ms;
  if (now_ms - heard_ms_ > settings.repl_timeout * std::int64_t{1000}) {
    return "it has been silent for longer than repl-timeout";
  }
  return IsOverLimit(history, settings, now_ms) ? std::optional(kOverLimit) : std::nullopt;
}

// What the backlog holds anyway is no burden.
bool Replica::IsOverLimit(const History& history, const config::Settings& settings,
                          std::int64_t now_ms) {
  const config::OutputLimit& limit = settings.client_output_buffer_limit.replica;
  const std::size_t behind_bytes = history.end() - needed().value_or(history.end());
  const auto exceeds = [&](std::size_t bytes) {
    return bytes > 0 && behind_bytes > std::max(bytes, settings.repl_backlog_size);
  };
  if (!exceeds(limit.soft_bytes)) {
    over_soft_limit_since_ms_.reset();
    return exceeds(limit.hard_bytes);
  }
  const std::int64_t since_ms = over_soft_limit_since_ms_.value_or(now_ms);
  over_soft_limit_since_ms_ = since_ms;
  return exceeds(limit.hard_bytes) || (now_ms - since_ms) / 1000 >= limit.soft_seconds;
}

void Replica::Disconnect() const {
  post_([](sessions::Session& session) { session.killed = true; });
}

}  // namespace footfall::replication
