// Whether this server follows a primary, and how its link to that is doing.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "data/keyspace/keyspace.h"
#include "server/config/address.h"

namespace footfall::replication {

// Times are the steady clock's.
struct Link {
  enum class State {
    kConnecting,
    kSyncing,
    kUp,
    // In these two it does not try again by itself.
    kHalted,     // The primary has what this server cannot take.
    kKeepsData,  // The primary has lost data that this server still has.
  };
  // In a FAILOVER, the primary to be is asked for its promotion along with the sync.
  enum class Promotion { kNone, kToAsk, kAsked, kRefused };
  // Before a takeover, the primary is asked to pause its writes and to say when it has sent all.
  // That is unavailable while there is no connection to a primary that knows how.
  enum class Drain { kUnavailable, kNotWanted, kWanted, kAsked, kDone };

  bool has_stopped() const { return state >= State::kHalted; }

  State state = State::kConnecting;
  Promotion promotion = Promotion::kNone;
  Drain drain = Drain::kUnavailable;
  bool may_lose_data = false;   // From an order to follow until the link is up.
  bool was_replaced = false;    // The same, for a primary that Sentinel has replaced.
  bool is_catching_up = false;  // From the primary's first answer until the link is up or fails.
  std::string error;            // Why it is not up.
  std::int64_t heard_ms = 0;
  std::optional<std::int64_t> down_since_ms;  // Empty unless it has been up.
  std::uint64_t skipped_commands = 0;
};

// Why a primary that Sentinel watches takes no writes.
enum class Fence { kNone, kUnconfirmed, kCutOff, kReplaced };

std::string_view Explain(Fence fence);

// Needs every shard lock.
bool HasNoKeys(const keyspace::Keyspace& keyspace);

// Thread-safe. Its mutex comes after the shard locks.
class Role {
 public:
  // Each order to follow or to lead starts a term. What a link does counts only in its own term.
  using Term = std::uint64_t;

  struct Status {
    std::optional<config::Address> primary;
    Term term = 0;
    Link link;
  };

  // While any shard lock is held, these two do not change.
  bool is_replica() const { return is_replica_.load(std::memory_order_relaxed); }
  Term term() const { return term_; }

  bool is_link_up() const { return is_link_up_.load(std::memory_order_relaxed); }
  bool is_catching_up() const { return is_catching_up_.load(std::memory_order_relaxed); }
  Status status() const;

  // Whether it began to follow with no keys, and has not been in step since. Its counts would be 0.
  bool lacks_copy() const { return lacks_copy_.load(std::memory_order_relaxed); }
  // Call it on beginning to follow, with every shard lock.
  void NoteStartingData(const keyspace::Keyspace& keyspace);

  Fence fence() const { return fence_.load(std::memory_order_relaxed); }
  void set_fence(Fence fence) { fence_ = fence; }

  // Needs every shard lock.
  void Assign(std::optional<config::Address> primary, const Link& link);
  // Cuts the link, which then connects again. False if it was not connected.
  bool CutLink();

  // For whoever runs the link. `interrupt` is called after Assign and by CutLink, and may be null.
  void set_interrupt(std::function<void()> interrupt);
  void UpdateLink(Term term, const std::function<void(Link&)>& change);

 private:
  std::atomic<bool> is_replica_ = false;
  std::atomic<bool> is_link_up_ = false;
  std::atomic<bool> is_catching_up_ = false;
  std::atomic<bool> lacks_copy_ = false;
  std::atomic<Fence> fence_ = Fence::kNone;
  std::atomic<Term> term_ = 0;

  mutable std::mutex mutex_;
  Status status_;
  std::function<void()> interrupt_;
};

}  // namespace footfall::replication
