// Whether this server follows a primary, and how its link to that is doing.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "server/config/address.h"

namespace footfall::replication {

struct Link {
  enum class State {
    kConnecting,
    kSyncing,
    kUp,
    kHalted,  // The primary has what this server cannot take. It does not try again by itself.
  };

  State state = State::kConnecting;
  std::string error;  // Why it is not up.
  std::int64_t heard_ms = 0;
  std::optional<std::int64_t> down_since_ms;  // Empty unless it has been up.
  std::uint64_t skipped_commands = 0;
};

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
  Status status() const;

  // Needs every shard lock.
  void Assign(std::optional<config::Address> primary);
  // Cuts the link, which then connects again. False if it was not connected.
  bool CutLink();

  // For whoever runs the link. `interrupt` is called after Assign and by CutLink, and may be null.
  void set_interrupt(std::function<void()> interrupt);
  void UpdateLink(Term term, const std::function<void(Link&)>& change);

 private:
  std::atomic<bool> is_replica_ = false;
  std::atomic<bool> is_link_up_ = false;
  std::atomic<Term> term_ = 0;

  mutable std::mutex mutex_;
  Status status_;
  std::function<void()> interrupt_;
};

}  // namespace footfall::replication
