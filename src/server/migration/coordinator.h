#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "server/migration/greeter.h"
#include "server/migration/intake.h"
#include "server/migration/move.h"
#include "server/migration/parts.h"
#include "server/migration/sweeper.h"

namespace footfall::migration {

// Owns the parts that change the slot map, and moves them on. Thread-safe. Its mutex comes after
// the shard locks. Stop the peers before it is destroyed.
class Coordinator {
 public:
  explicit Coordinator(const Parts& parts) : parts_(parts) {}

  // Call it once the data is loaded. It returns when the other nodes have been asked, so that a
  // node whose slots have gone while it was down serves none of them.
  void Start();

  const Parts& parts() const { return parts_; }
  Intake& intake() { return intake_; }
  cluster::Hello OwnHello() const;
  // Of the latest move from this node since its start.
  std::optional<Progress> progress() const;
  void HoldMovesAt(Step step) { hold_ = step; }

  // Runs work that blocks, in order, on a thread that serves no client.
  void Post(std::function<void()> task);
  // Call it after giving the sweeper something to do.
  void Wake() {
    Post([] {});
  }

  // The operator's commands. They need every shard lock.
  absl::Status BeginMove(const SlotSet& slots, std::string_view group);
  // False if there is no move, or it is too late.
  bool CancelMove();
  // Gives the slots to this group, with whatever keys it has for them.
  absl::Status Claim(const SlotSet& slots);
  // Has the keys of other groups' slots dropped.
  absl::Status Purge();

  // Fails unless this group has a whole copy of those slots, on its disk and on all its replicas.
  // With an epoch, it must instead serve them since then, and not by a later claim. It blocks.
  absl::Status Settle(const SlotSet& slots, std::optional<cluster::Epoch> held_since) const;

  bool is_moving() const;

 private:
  absl::Status CheckIdle() const;
  void Work(const std::stop_token& stop);
  void Greet(const std::stop_token& stop);

  const Parts parts_;
  Intake intake_{parts_};
  Greeter greeter_{parts_, [this] { return OwnHello(); }};
  Sweeper sweeper_{parts_};
  std::atomic<Step> hold_ = Step::kEnded;
  std::atomic<bool> has_data_ = false;

  mutable std::mutex mutex_;
  std::condition_variable_any woken_;
  std::deque<std::function<void()>> tasks_;
  std::unique_ptr<Move> move_;
  std::jthread worker_;
  std::jthread greeting_;
};

}  // namespace footfall::migration
