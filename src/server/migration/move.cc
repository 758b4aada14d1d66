#include "server/migration/move.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/random.h"
#include "data/keyspace/shard_lock.h"
#include "server/migration/durability.h"

namespace footfall::migration {
namespace {

using namespace std::chrono_literals;
using keyspace::kAllShards;
using keyspace::ShardLock;
using replication::Pause;

constexpr auto kTargetPatience = 60s;
constexpr auto kLongestStart = 30s;  // Policies may be on their way, or old keys being dropped.
// A handover that is not sealed by then is tried again later, so that clients hardly notice.
constexpr auto kLongestPauseToSeal = 400ms;
// Once the slots are given, their clients have nowhere to go until the target knows, and it cannot
// be told before this server's own disk has answered.
constexpr auto kLongestPauseToSync = 5s;
constexpr auto kLongestPauseToTell = 250ms;
constexpr auto kPatienceWithReplicas = 300ms;
constexpr auto kRestBetweenHandovers = 500ms;
constexpr int kMostHandovers = 20;
constexpr std::size_t kBytesWorthAPause = std::size_t{64} << 10;

absl::Status TakeChanges(SlotCopy& copy, Batcher& changes) {
  const absl::StatusOr<std::string> bytes = copy.TakeChanges();
  FOOTFALL_RETURN_IF_ERROR(bytes.ok() ? changes.Add(*bytes) : bytes.status());
  return changes.size_bytes() > copy.max_bytes() ? FallenBehind() : absl::OkStatus();
}

}  // namespace

Move::Move(const Parts& parts, const SlotSet& slots, std::string group, config::Address target,
           const std::atomic<Step>& hold)
    : parts_(parts),
      id_(RandomId()),
      slots_(slots),
      group_(std::move(group)),
      target_(std::move(target)),
      term_(parts.replication.role().term()),
      hold_(hold),
      progress_{id_, slots_, group_},
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Progress Move::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void Move::Run(const std::stop_token& stop) {
  stop_ = stop;
  spdlog::info("Moving slots {} to group {}", cluster::PrintSlotSet(slots_), group_);
  absl::Status status = Start();
  if (status.ok()) {
    SlotCopy copy(parts_, slots_);
    Batcher changes(slots_);
    status = Copy(copy, changes);
    if (status.ok()) status = HandOver(copy, changes);
    if (status.ok()) Tell();
    EndPause();
  }
  // A gift that was taken back may have been spread by a replica that is now the primary.
  if (!status.ok()) {
    spdlog::warn("The move is given up, and the slots stay{}: {}",
                 before_gift_ != nullptr ? " unless this group has failed over" : "",
                 Message(status));
  }
  const std::lock_guard lock(mutex_);
  progress_.step = Step::kEnded;
  progress_.error = Message(status);
}

absl::Status Move::Start() {
  const Clock::time_point deadline = Clock::now() + kLongestStart;
  while (true) {
    const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
    if (!layout->self) return Error("this node is no longer in the cluster");
    FOOTFALL_RETURN_IF_ERROR(Ask({"PEER", "MAP", layout->map().Encode()}).status());
    const absl::Status is_whole = CheckGroupIsWhole(parts_);
    const absl::StatusOr<std::string> stage =
        is_whole.ok() ? Ask({"PEER", "EXPECT", id_, cluster::PrintSlotSet(slots_),
                             layout->map().groups()[layout->self->group].name, CurrentDigest()})
                      : is_whole;
    if (stage.ok() && *stage == "copying") return Reach(Step::kStarting);
    if (!stage.ok() && (!absl::IsUnavailable(stage.status()) || Clock::now() > deadline))
      return stage.status();
    FOOTFALL_RETURN_IF_ERROR(Sleep(stage.ok() ? 20ms : 200ms));
  }
}

absl::Status Move::Copy(SlotCopy& copy, Batcher& changes) {
  while (copy.keys() == nullptr) FOOTFALL_RETURN_IF_ERROR(Sleep(5ms));
  Batcher keys(slots_);
  for (bool has_more = true; has_more;) {
    const absl::StatusOr<std::string> piece = copy.keys()->Read();
    FOOTFALL_RETURN_IF_ERROR(piece.ok() ? keys.Add(*piece) : piece.status());
    has_more = !piece->empty();
    while (has_more ? keys.has_full_batch() : keys.size_bytes() > 0)
      FOOTFALL_RETURN_IF_ERROR(Import(keys.TakeBatch()));
    FOOTFALL_RETURN_IF_ERROR(TakeChanges(copy, changes));
    {
      const std::lock_guard lock(mutex_);
      progress_.keys_sent = copy.keys_written();
      progress_.key_count = copy.key_count();
    }
    FOOTFALL_RETURN_IF_ERROR(Reach(Step::kCopying));
  }
  return absl::OkStatus();
}

absl::Status Move::CatchUp(SlotCopy& copy, Batcher& changes, std::size_t until_bytes) {
  while (true) {
    FOOTFALL_RETURN_IF_ERROR(TakeChanges(copy, changes));
    if (changes.size_bytes() <= until_bytes) return absl::OkStatus();
    FOOTFALL_RETURN_IF_ERROR(Import(changes.TakeBatch()));
  }
}

// The first seal is a rehearsal, which leaves both sides little to sync during the pause.
absl::Status Move::HandOver(SlotCopy& copy, Batcher& changes) {
  const auto attempt = [&] {
    FOOTFALL_RETURN_IF_ERROR(Reach(Step::kCatchingUp));
    FOOTFALL_RETURN_IF_ERROR(CatchUp(copy, changes, kBytesWorthAPause));
    FOOTFALL_RETURN_IF_ERROR(Seal());
    FOOTFALL_RETURN_IF_ERROR(SyncAof(parts_));
    FOOTFALL_RETURN_IF_ERROR(AwaitReplicas(parts_, kPatienceWithReplicas));
    FOOTFALL_RETURN_IF_ERROR(CatchUp(copy, changes, kBytesWorthAPause));

    FOOTFALL_RETURN_IF_ERROR(BeginPause());
    FOOTFALL_RETURN_IF_ERROR(Reach(Step::kPaused));
    FOOTFALL_RETURN_IF_ERROR(CatchUp(copy, changes, 0));
    FOOTFALL_RETURN_IF_ERROR(Seal());
    FOOTFALL_RETURN_IF_ERROR(Reach(Step::kSealed));
    FOOTFALL_RETURN_IF_ERROR(Give(copy, changes));
    return SecureGift();
  };
  for (int attempts = 1;; ++attempts) {
    absl::Status status = attempt();
    if (!absl::IsUnavailable(status) || attempts == kMostHandovers) return status;
    EndPause();
    spdlog::info("The handover will be tried again: {}", Message(status));
    FOOTFALL_RETURN_IF_ERROR(Sleep(kRestBetweenHandovers));
  }
}

absl::Status Move::Seal() {
  FOOTFALL_RETURN_IF_ERROR(Ask({"PEER", "SEAL", id_, CurrentDigest()}).status());
  return Ask({"PEER", "SETTLE", cluster::PrintSlotSet(slots_)}).status();
}

absl::Status Move::Give(SlotCopy& copy, Batcher& changes) {
  const ShardLock lock(parts_.keyspace, kAllShards);
  if (parts_.replication.role().term() != term_) return Error("the source's role has changed");
  if (stop_.stop_requested()) return absl::CancelledError("it was cancelled");
  FOOTFALL_RETURN_IF_ERROR(parts_.CheckLeads());
  FOOTFALL_RETURN_IF_ERROR(CheckGroupIsWhole(parts_));
  FOOTFALL_RETURN_IF_ERROR(TakeChanges(copy, changes));
  if (!paused_since_ || changes.size_bytes() > 0)
    return absl::UnavailableError("the target took too long to store the last changes");
  if (parts_.replication.pause().reasons().size() > 1)
    return absl::UnavailableError("writes are also paused for another reason");
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  const std::optional<std::size_t> group = layout->map().FindGroup(group_);
  if (!group || (slots_ & ~layout->served).any() || layout->record->transfer)
    return Error("the slot map has changed meanwhile");

  before_gift_ = layout->record;
  GroupRecord record = *before_gift_;
  record.map.Assign(slots_, *group);
  record.transfer = {Transfer::Stage::kGiven, slots_, group_, id_};
  withholds_map_ = true;
  is_given_ = true;
  pause_ends_ = Clock::now() + kLongestPauseToSync;
  parts_.Store(std::move(record));
  return absl::OkStatus();
}

// A replica that missed the gift, and was then promoted, would take writes for slots that the
// target serves. So the map is withheld until every replica has it, or the gift has been taken
// back.
absl::Status Move::SecureGift() {
  Reach(Step::kGiven).IgnoreError();
  for (absl::Status synced = SyncAof(parts_); !synced.ok(); synced = SyncAof(parts_)) {
    // Without an AOF there is nothing to wait for, and a stop or a new primary decides for itself.
    if (!parts_.settings.Get()->appendonly || stop_.stop_requested() || !parts_.CheckLeads().ok())
      break;
    Sleep(10ms).IgnoreError();
  }
  // In this order, since only the replicas that are connected are waited for.
  absl::Status status = AwaitReplicas(parts_, kPatienceWithReplicas);
  if (status.ok()) status = CheckGroupIsWhole(parts_);
  const bool is_taken_back = !status.ok() && TakeGiftBack();
  withholds_map_ = false;
  return is_taken_back ? status : absl::OkStatus();
}

// The slots get their old epochs again. A replica that has the gift may have been promoted and have
// spread it, and then the gift must win.
bool Move::TakeGiftBack() {
  const ShardLock lock(parts_.keyspace, kAllShards);
  const std::optional<Transfer> transfer = parts_.transfer();
  if (parts_.replication.role().term() != term_ || !transfer ||
      transfer->stage != Transfer::Stage::kGiven)
    return false;
  parts_.Store(*before_gift_);
  is_given_ = false;
  return true;
}

void Move::Tell() {
  if (parts_.replication.role().term() != term_ || !parts_.CheckLeads().ok()) return;
  pause_ends_ = Clock::now() + kLongestPauseToTell;
  const absl::Status told = Ask({"PEER", "MAP", parts_.topology.layout()->map().Encode()}).status();
  if (!told.ok())
    spdlog::warn("The slots are given, but their group has yet to hear: {}", Message(told));
  EndPause();
  Reach(Step::kTold).IgnoreError();
}

absl::Status Move::BeginPause() {
  const ShardLock lock(parts_.keyspace, kAllShards);
  FOOTFALL_RETURN_IF_ERROR(parts_.CheckWritable());
  parts_.replication.BeginPause(Pause::Reason::kHandover);
  paused_since_ = Clock::now();
  pause_ends_ = *paused_since_ + kLongestPauseToSeal;
  return absl::OkStatus();
}

void Move::EndPause() {
  if (!paused_since_) return;
  {
    const ShardLock lock(parts_.keyspace, kAllShards);
    parts_.replication.EndPause(Pause::Reason::kHandover);
  }
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - *paused_since_);
  paused_since_.reset();
  const std::lock_guard lock(mutex_);
  progress_.paused_ms = std::max(progress_.paused_ms, length.count());
}

absl::Status Move::Reach(Step step) {
  {
    const std::lock_guard lock(mutex_);
    progress_.step = step;
  }
  while (hold_ == step && !stop_.stop_requested()) FOOTFALL_RETURN_IF_ERROR(Sleep(1ms));
  return Tick();
}

absl::Status Move::Tick() {
  if (Clock::now() > pause_ends_) EndPause();
  if (is_given_) return absl::OkStatus();
  if (stop_.stop_requested()) return absl::CancelledError("it was cancelled");
  if (parts_.replication.role().term() != term_) return Error("the source's role has changed");
  return absl::OkStatus();
}

absl::Status Move::Sleep(std::chrono::milliseconds time) {
  const Clock::time_point end = Clock::now() + time;
  while (Clock::now() < end) {
    FOOTFALL_RETURN_IF_ERROR(Tick());
    std::this_thread::sleep_for(std::min(time, 5ms));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Move::Ask(const std::vector<std::string>& command) {
  std::future<remote::Peers::Answer> asked =
      parts_.peers.Ask(target_, command, is_given_ ? 5s : kTargetPatience);
  while (asked.wait_for(5ms) != std::future_status::ready) FOOTFALL_RETURN_IF_ERROR(Tick());
  const remote::Peers::Answer answer = asked.get();
  if (answer.ok() && !answer->is_error) return answer->text;
  const std::string_view why = answer.ok() ? answer->text : Message(answer.status());
  const std::string message = fmt::format("group {} at {}: {}", group_, target_.ToString(), why);
  return why.starts_with("TRYAGAIN") ? absl::UnavailableError(message) : Error("{}", message);
}

// A batch that is refused for now cannot be sent again, since part of it may have been run.
absl::Status Move::Import(std::string batch) {
  const absl::Status status = Ask({"PEER", "IMPORT", id_, std::move(batch)}).status();
  return absl::IsUnavailable(status) ? Error("{}", Message(status)) : status;
}

std::string Move::CurrentDigest() const {
  const ShardLock lock(parts_.keyspace, kAllShards);
  return parts_.DigestOfPolicies();
}

}  // namespace footfall::migration
