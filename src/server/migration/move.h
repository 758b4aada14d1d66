// The source's side of a move, which runs it. The target's side is in intake.h.
//
//   starting     The target agrees, and notes that the slots are coming.
//   copying      It gets their keys from a snapshot,
//   catching-up  and then the changes since.
//   paused       The source pauses its writes, and sends the last changes.
//   sealed       The target has noted that its copy is whole, in its AOF and on its replicas.
//   given        The source's record gives the slots to the target. The source takes them back if
//                one of its replicas does not confirm that.
//   told         That record is as safe, and the target has been told. Writes go on.
//
// Neither side needs the other to be alive to finish. If the source's primary does not have the
// gift after a failure, the target finds it without the move, and drops its copy (greeter.h). If it
// has, the target hears of the new map, and the source drops its keys once the target says that it
// holds them (sweeper.h).
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/status.h"
#include "server/migration/outbound.h"
#include "server/migration/parts.h"

namespace footfall::migration {

enum class Step { kStarting, kCopying, kCatchingUp, kPaused, kSealed, kGiven, kTold, kEnded };
inline constexpr std::string_view kStepNames[] = {"starting", "copying", "catching-up", "paused",
                                                  "sealed",   "given",   "told",        "ended"};

struct Progress {
  std::string id;
  SlotSet slots;
  std::string group;
  Step step = Step::kStarting;
  std::size_t keys_sent = 0;
  std::size_t key_count = 0;
  std::int64_t paused_ms = 0;  // The longest pause of writes.
  std::string error;           // Why it has ended, unless the slots have moved.
};

// It runs on a thread of its own. Its mutex is a leaf.
class Move {
 public:
  // It waits at `hold` for as long as that names a step. See DEBUG HOLD-MOVE.
  Move(const Parts& parts, const SlotSet& slots, std::string group, config::Address target,
       const std::atomic<Step>& hold);
  ~Move() { Cancel(); }

  Progress progress() const;
  // The map that gives the slots away must not spread while it could still be taken back.
  bool withholds_map() const { return withholds_map_; }
  // It does nothing once the slots have been given.
  void Cancel() { thread_.request_stop(); }

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);
  absl::Status Start();
  absl::Status Copy(SlotCopy& copy, Batcher& changes);
  absl::Status CatchUp(SlotCopy& copy, Batcher& changes, std::size_t until_bytes);
  absl::Status HandOver(SlotCopy& copy, Batcher& changes);
  absl::Status Seal();
  absl::Status Give(SlotCopy& copy, Batcher& changes);
  absl::Status SecureGift();
  bool TakeGiftBack();
  void Tell();

  absl::Status BeginPause();
  void EndPause();
  absl::Status Reach(Step step);
  // Call it often while waiting. It ends a pause that has lasted too long, and fails if the move
  // should be given up.
  absl::Status Tick();
  absl::Status Sleep(std::chrono::milliseconds time);
  // An error reply is a failure too, and TRYAGAIN is kUnavailable.
  absl::StatusOr<std::string> Ask(const std::vector<std::string>& command);
  absl::Status Import(std::string batch);
  std::string CurrentDigest() const;

  const Parts& parts_;
  const std::string id_;
  const SlotSet slots_;
  const std::string group_;
  const config::Address target_;
  const replication::Role::Term term_;
  const std::atomic<Step>& hold_;
  std::atomic<bool> withholds_map_ = false;

  // Only its own thread uses these.
  std::stop_token stop_;
  std::optional<Clock::time_point> paused_since_;
  Clock::time_point pause_ends_;
  bool is_given_ = false;
  std::shared_ptr<const GroupRecord> before_gift_;

  mutable std::mutex mutex_;
  Progress progress_;
  std::jthread thread_;
};

}  // namespace footfall::migration
