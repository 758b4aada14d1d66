#include "server/migration/coordinator.h"

#include <utility>

#include <spdlog/spdlog.h>

#include "base/random.h"
#include "base/text.h"
#include "data/keyspace/shard_lock.h"
#include "server/migration/durability.h"

namespace footfall::migration {

using namespace std::chrono_literals;

void Coordinator::Start() {
  has_data_ = true;
  while (greeter_.Step()) std::this_thread::sleep_for(1ms);
  worker_ = std::jthread([this](const std::stop_token& stop) { Work(stop); });
  greeting_ = std::jthread([this](const std::stop_token& stop) { Greet(stop); });
}

void Coordinator::Post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  woken_.notify_all();
}

void Coordinator::Work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const bool has_more = !is_moving() && sweeper_.Step();
    const auto rest = has_more ? 0ms : (parts_.transfer() ? 5ms : 250ms);
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, rest, [&] { return !tasks_.empty(); });
    const auto tasks = std::exchange(tasks_, {});
    lock.unlock();
    for (const auto& task : tasks) task();
  }
}

void Coordinator::Greet(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    greeter_.Step();
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, parts_.topology.enabled() ? 25ms : 250ms, [] { return false; });
  }
}

std::optional<Progress> Coordinator::progress() const {
  const std::lock_guard lock(mutex_);
  return move_ ? std::optional(move_->progress()) : std::nullopt;
}

bool Coordinator::is_moving() const {
  const std::optional<Progress> latest = progress();
  return latest && latest->step != Step::kEnded;
}

// In this order. A move changes the map before it ends, and withholds it before it changes it.
// It may also have taken a gift back since the map was read.
cluster::Hello Coordinator::OwnHello() const {
  const auto settings = parts_.settings.Get();
  cluster::Hello hello{.leads = has_data_ && parts_.CheckLeads().ok(),
                       .port = settings->port,
                       .tls_port = settings->tls_port,
                       .has_map = true};
  if (!hello.leads) return hello;  // One that was replaced may have a map that never took effect.
  const std::lock_guard lock(mutex_);
  if (move_ && move_->progress().step != Step::kEnded) hello.move_id = move_->progress().id;
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  hello.has_map = !layout->map().empty();
  const bool is_withheld = move_ && move_->withholds_map();
  if (!is_withheld && parts_.topology.layout()->record == layout->record)
    hello.map = layout->map().Encode();
  return hello;
}

absl::Status Coordinator::CheckIdle() const {
  if (is_moving() || parts_.transfer())
    return absl::UnavailableError("this group has yet to finish with a move");
  return absl::OkStatus();
}

absl::Status Coordinator::BeginMove(const SlotSet& slots, std::string_view group) {
  FOOTFALL_RETURN_IF_ERROR(CheckIdle());
  if (!parts_.settings.Get()->appendonly) return Error(kNeedsAof);
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  const std::optional<std::size_t> target = layout->map().FindGroup(group);
  if (!target) return Error("there is no group {}", Quoted(group));
  if (layout->IsOwnGroup(*target)) return Error("this node is in group {} itself", group);
  if (const SlotSet others = slots & ~layout->served; others.any())
    return Error("this group does not serve slots {}", cluster::PrintSlotSet(others));

  const std::lock_guard lock(mutex_);
  move_ = std::make_unique<Move>(parts_, slots, std::string(group),
                                 layout->PrimaryOf(*target).address, hold_);
  return absl::OkStatus();
}

// A copy that is whole stays, since its source may be giving the slots away at this moment.
bool Coordinator::CancelMove() {
  std::optional<Transfer> transfer = parts_.transfer();
  if (is_moving() && !transfer) {
    const std::lock_guard lock(mutex_);
    move_->Cancel();
    return true;
  }
  if (!transfer || transfer->stage >= Transfer::Stage::kWhole || !parts_.CheckWritable().ok())
    return false;
  transfer->stage = Transfer::Stage::kDropping;
  parts_.SetTransfer(std::move(transfer));
  Wake();
  return true;
}

absl::Status Coordinator::Claim(const SlotSet& slots) {
  using enum Transfer::Stage;
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  if (!layout->self) return Error("this node is not in the map");
  GroupRecord record = *layout->record;
  std::optional<Transfer>& transfer = record.transfer;
  if (is_moving()) return CheckIdle();
  if (transfer && (transfer->slots & slots).any()) {
    // In the other stages, only some of their keys are here.
    if (transfer->stage != kWhole && transfer->stage != kGiven) return CheckIdle();
    transfer->slots &= ~slots;
    if (transfer->slots.none()) transfer.reset();
  }
  spdlog::warn("This group claims slots {}", cluster::PrintSlotSet(slots));
  record.map.Assign(slots, layout->self->group);
  record.lacking &= ~slots;
  parts_.Store(std::move(record));
  return absl::OkStatus();
}

absl::Status Coordinator::Purge() {
  FOOTFALL_RETURN_IF_ERROR(CheckIdle());
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  // These keys may be the only copy, until every node is known to agree.
  if (!layout->problems.empty()) return Error("{}", layout->problems.front());
  const SlotSet foreign = parts_.keyspace.foreign_slots();
  if (foreign.any()) parts_.SetTransfer({{Transfer::Stage::kDropping, foreign, "-", RandomId()}});
  Wake();
  return absl::OkStatus();
}

absl::Status Coordinator::Settle(const SlotSet& slots,
                                 std::optional<cluster::Epoch> held_since) const {
  constexpr auto kPatience = 300ms;
  const auto check = [&] {
    // With a lock, since the record is logged only just before the locks are released.
    const keyspace::ShardLock lock(parts_.keyspace, keyspace::OnlyShard(0));
    FOOTFALL_RETURN_IF_ERROR(parts_.CheckLeads());
    const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
    if (held_since) {
      for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
        if (slots[slot] && (!layout->served[slot] || layout->map().EpochOf(slot) != held_since))
          return Error("this group has not held slot {} since epoch {}", slot, *held_since);
      }
      return absl::OkStatus();
    }
    const std::optional<Transfer>& transfer = layout->record->transfer;
    if (!transfer || transfer->stage != Transfer::Stage::kWhole || transfer->slots != slots)
      return Error("this group has no whole copy of those slots");
    return CheckGroupIsWhole(parts_);
  };
  FOOTFALL_RETURN_IF_ERROR(check());
  FOOTFALL_RETURN_IF_ERROR(SyncAof(parts_));
  FOOTFALL_RETURN_IF_ERROR(AwaitReplicas(parts_, kPatience));
  return check();
}

}  // namespace footfall::migration
