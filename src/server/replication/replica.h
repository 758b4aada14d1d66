// One replica, as its primary sees it.
//
//   PSYNC that can go on:  +CONTINUE id                                   stream
//   any other PSYNC:       +FULLRESYNC id offset   $EOF:mark RDB mark     stream, once it has ACKed
//   SYNC:                                          $EOF:mark RDB mark     the same
//
// One that has not announced `capa eof` gets `$length RDB` instead, so its snapshot is gathered in
// memory first. Before the `$`, newlines keep the link alive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/config/settings.h"
#include "server/replication/history.h"
#include "server/replication/replica_session.h"
#include "server/sessions/session.h"

namespace footfall::replication {

struct ReplicaStatus {
  config::Address address;
  std::string_view state;  // In Redis's words.
  Offset acknowledged;
  std::int64_t lag_seconds;
};

// It needs its feed's mutex. Times are the steady clock's.
class Replica {
 public:
  enum class State { kAwaitingSnapshot, kReceivingSnapshot, kLoading, kStreaming };

  // The session has sent PSYNC, or else SYNC.
  Replica(sessions::Session& session, bool sent_psync, std::int64_t now_ms);

  State state() const { return state_; }
  const config::Address& address() const { return address_; }
  std::string name() const { return address_.ToString(); }
  bool wants_stream() const { return !options_.only_snapshot; }
  std::int64_t attached_ms() const { return attached_ms_; }
  bool will_acknowledge() const {
    return sent_psync_ && wants_stream() && state_ >= State::kLoading;
  }
  std::int64_t lag_seconds(std::int64_t now_ms) const { return (now_ms - heard_ms_) / 1000; }
  ReplicaStatus status(std::int64_t now_ms) const;

  // The oldest offset that it still needs.
  std::optional<Offset> needed() const;
  bool HasAcknowledged(Offset offset) const;
  // Whether the snapshot should wait for it.
  bool is_congested() const;

  void Continue(const History& history, Offset offset);
  void BeginSnapshot(const Mark& mark);
  void AddToSnapshot(std::string_view bytes);
  void EndSnapshot();

  void Acknowledge(Offset offset, std::int64_t now_ms);
  // Has its session's thread call Fill soon.
  void Wake();
  // Adds some of what is due to the session's replies. True if there is more.
  bool Fill(sessions::Session& session, const History& history, std::int64_t now_ms);

  // Call it several times a second. Says why the link should be dropped, if it should.
  std::optional<std::string_view> Check(const History& history, const config::Settings& settings,
                                        std::int64_t now_ms);
  void Disconnect() const;

  static constexpr std::string_view kOverLimit = "it is over client-output-buffer-limit";

 private:
  void Queue(std::string_view bytes);
  bool IsOverLimit(const History& history, const config::Settings& settings, std::int64_t now_ms);

  sessions::Mailbox post_;
  ReplicaOptions options_;
  config::Address address_;
  bool sent_psync_;
  State state_ = State::kAwaitingSnapshot;
  bool woken_ = false;

  resp::Buffer queued_;   // All that comes before the stream.
  std::string end_mark_;  // Of its snapshot.
  std::string gathered_;  // The snapshot, if its length has to come first.
  Offset next_ = 0;
  Offset acknowledged_ = -1;

  std::int64_t attached_ms_;
  std::int64_t heard_ms_;  // Its last ACK, or before the stream, its last sign of life.
  std::int64_t kept_alive_ms_;
  std::optional<std::int64_t> over_soft_limit_since_ms_;
};

}  // namespace footfall::replication
