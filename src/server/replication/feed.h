// Hands one history to any number of replicas. A primary's history is its own changes; a replica's
// is the very bytes that it gets, so that all who follow one primary agree on every offset.
//
// Each replica is a client of an event loop, and holds only its place in the history. Its
// connection takes bytes as the socket has room for them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/clock.h"
#include "data/changes/stream.h"
#include "server/config/live_settings.h"
#include "server/replication/history.h"
#include "server/replication/replica.h"
#include "server/replication/waiters.h"
#include "server/sessions/session.h"

namespace footfall::replication {

struct SyncCounts {
  std::uint64_t full = 0;
  std::uint64_t partial = 0;
  std::uint64_t refused_partial = 0;
  std::uint64_t dropped_at_limit = 0;
};

struct FeedStatus {
  bool live;
  std::string id;
  std::string previous_id;
  Offset previous_end;
  Offset begin;
  Offset end;
  std::size_t allocated_bytes;
  std::vector<ReplicaStatus> replicas;
  SyncCounts syncs;
};

// Thread-safe. Its mutex comes after the shard locks. Times are the steady clock's.
class Feed final : public changes::Tap {
 public:
  Feed(changes::Stream& stream, const Clock& clock, const config::LiveSettings& settings)
      : stream_(stream), clock_(clock), settings_(settings) {}

  FeedStatus status() const;
  void ResetCounts();
  // Those that count for min-replicas-to-write.
  int replicas_in_touch() const { return replicas_in_touch_.load(std::memory_order_relaxed); }
  int CountReplicasHeardWithin(std::int64_t seconds) const;
  // Those that have yet to get their snapshot do not count.
  bool HaveReplicasEveryChange() const;
  // Those that have acknowledged the whole stream, and so could lead without a full sync.
  std::vector<config::Address> ReplicasAtEnd() const;
  // Whether some replica has more than that many bytes of the stream still to take.
  bool IsAnyReplicaBehind(std::size_t bytes) const;
  // Pings, time limits and limits on memory. Call it several times a second.
  void Tick();
  void set_pings(bool on) { pings_ = on; }

  // These need every shard lock. A change of id disconnects the replicas, which then learn it.
  void Lead();
  void Follow();
  // The data has been replaced by a primary's, as of that mark.
  void Restart(const Mark& mark);

  // For a replica's link to its primary. They need a shard lock, so that the role cannot change.
  std::optional<Mark> mark() const;
  void ContinueAs(const std::string& id);
  void Relay(std::string_view bytes, int database);
  void Abandon();

  // For a primary.
  void Append(const changes::Record& record) override;
  void Announce(std::string_view commands) override;
  void AskForAcknowledgements();
  // Says that writes are paused, so a replica that has come this far has them all.
  void AnnounceDrained();

  // These need the session's thread.

  bool CanContinue(const Mark& from) const;
  // After PSYNC with that id and offset, or after SYNC. True if it needs a snapshot.
  bool Attach(sessions::Session& session, const std::optional<Mark>& psync);
  void Acknowledge(const sessions::Session& session, Offset offset);
  // The replicas that have every change so far. If they are too few and `may_wait`, there is no
  // answer, and the session gets one later.
  std::optional<std::int64_t> Wait(sessions::Session& session, std::int64_t replicas,
                                   std::optional<std::int64_t> deadline_ms, bool may_wait);
  void Forget(const sessions::Session& session);

  // For the snapshot sender.

  // Whether a replica has waited long enough for one.
  bool IsSnapshotDue() const;
  // For all who are waiting. Needs every shard lock.
  Mark BeginSnapshot();
  // Waits for the slowest. False if none is left.
  bool AddToSnapshot(std::string_view bytes);
  void EndSnapshot();
  // Disconnects those who are getting one, or waiting for one.
  void CancelSnapshot();

 private:
  using State = Replica::State;

  bool Fill(sessions::Session& session);

  // These need the mutex.
  void Extend(std::string_view bytes);
  void DropIf(absl::FunctionRef<std::optional<std::string_view>(Replica&)> reason);
  void DropAll(std::string_view reason);
  std::int64_t CountAt(Offset offset) const;
  int CountHeardWithin(std::int64_t seconds, std::int64_t now_ms) const;
  void ReviewAcknowledgements(std::int64_t now_ms);

  changes::Stream& stream_;
  const Clock& clock_;
  std::atomic<int> replicas_in_touch_ = 0;
  std::atomic<bool> pings_ = true;

  mutable std::mutex mutex_;
  std::condition_variable congestion_eased_;
  config::SettingsView settings_;  // Renewed by Tick.
  bool leads_ = true;
  History history_;
  int database_ = 0;
  changes::RecordWriter writer_;
  resp::Writer scratch_;
  std::map<std::int64_t, Replica> replicas_;  // By client id.
  Waiters waiters_;
  Offset last_change_ = 0;   // Its end.
  Offset asked_up_to_ = -1;  // `last_change_` when the replicas were last asked to acknowledge.
  std::int64_t pinged_ms_ = 0;
  SyncCounts syncs_;
};

}  // namespace footfall::replication
