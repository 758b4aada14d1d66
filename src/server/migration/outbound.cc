#include "server/migration/outbound.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "data/keyspace/database.h"

namespace footfall::migration {
namespace {

// The target holds every lock while it runs one.
constexpr std::size_t kBatchBytes = std::size_t{64} << 10;

// A loss table speaks for series of any slot, so the target gets all of it.
bool MovesWith(std::string_view key, const SlotSet& slots) {
  const std::optional<int> slot = keyspace::HomeSlotOf(key);
  return slot ? slots[*slot] : key.starts_with(keyspace::kLossTableKeyPrefix);
}

void WriteSet(const keyspace::SavedKey& key, resp::Writer& out) {
  std::string scratch;
  const std::string deadline = std::to_string(key.deadline_ms);
  const std::array<std::string_view, 5> words = {"SET", key.name, key.value.View(scratch), "PXAT",
                                                 deadline};
  out.Strings(std::span(words).first(key.deadline_ms == keyspace::kNoDeadline ? 3 : 5));
}

std::size_t LimitOfReplicas(const config::Settings& settings) {
  const std::size_t bytes = settings.client_output_buffer_limit.replica.hard_bytes;
  return bytes == 0 ? SIZE_MAX : bytes;
}

}  // namespace

absl::Status FallenBehind() {
  return Error(
      "the changes that wait to be sent are over the replicas' client-output-buffer-limit; move "
      "fewer slots at a time, or raise it");
}

absl::Status Batcher::Add(std::string_view bytes) {
  using enum resp::RequestParser::Outcome;
  input_.Append(bytes);
  while (!input_.empty()) {
    const auto outcome = parser_.Parse(input_.view(), {config::kLargestBulkBytes});
    if (outcome == kIncomplete) break;
    if (outcome == kError) return Error("a change cannot be sent: {}", parser_.error());
    FOOTFALL_RETURN_IF_ERROR(
        AddCommand(parser_.arguments(), input_.view().substr(0, parser_.request_bytes())));
    input_.Consume(parser_.request_bytes());
  }
  return absl::OkStatus();
}

// In a cluster, all the keys of a logged command are in the slot of its first argument.
absl::Status Batcher::AddCommand(resp::Arguments args, std::string_view bytes) {
  const auto is = [&](std::string_view name) { return EqualsIgnoringCase(args[0], name); };
  if (is("flushall") || is("flushdb")) return Error("the source's keys have been flushed");
  if (args.size() < 2) return absl::OkStatus();
  if (is("select")) {
    is_in_first_database_ = args[1] == "0";
    return absl::OkStatus();
  }
  if (is("script") ? !EqualsIgnoringCase(args[1], "load")
                   : !is_in_first_database_ || !MovesWith(args[1], slots_)) {
    return absl::OkStatus();
  }
  if (batches_.empty() || batches_.back().size() + bytes.size() > kBatchBytes)
    batches_.emplace_back();
  batches_.back() += bytes;
  size_bytes_ += bytes.size();
  return absl::OkStatus();
}

std::string Batcher::TakeBatch() {
  std::string batch = std::move(batches_.front());
  batches_.pop_front();
  size_bytes_ -= batch.size();
  return batch;
}

SlotCopy::SlotCopy(const Parts& parts, const SlotSet& slots)
    : SnapshotJob(Priority::kFullSync),
      parts_(parts),
      slots_(slots),
      max_bytes_(LimitOfReplicas(*parts.settings.Get())),
      spool_(parts.persistence.snapshot_queue().NewSpool(*this)) {
  parts_.persistence.snapshot_queue().Request(*this);
}

SlotCopy::~SlotCopy() {
  persistence::SnapshotQueue& queue = parts_.persistence.snapshot_queue();
  queue.Cancel(*this);
  spool_->Abort(absl::CancelledError("the move has ended"));
  queue.Await(*this);
  const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
  parts_.persistence.changes().set_move_tap(nullptr);
}

persistence::Spool* SlotCopy::keys() { return has_begun_ ? spool_.get() : nullptr; }

bool SlotCopy::Begin(const persistence::Image& /*image*/, const std::atomic<bool>& /*cancelled*/) {
  const keyspace::Database database(parts_.keyspace, 0, {});
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot)
    key_count_ += slots_[slot] ? database.CountKeysInSlot(slot) : 0;
  parts_.persistence.changes().set_move_tap(this);
  has_begun_ = true;
  return true;
}

absl::Status SlotCopy::Write(persistence::Image& image, const std::atomic<bool>& cancelled) {
  absl::Status status = WriteKeys(image, *spool_, cancelled);
  status.ok() ? spool_->Finish() : spool_->Abort(status);
  return status;
}

absl::Status SlotCopy::WriteKeys(persistence::Image& image, io::Sink& sink,
                                 const std::atomic<bool>& cancelled) {
  resp::Writer commands;
  // A client that loaded a script before the target joined would find it missing there.
  for (const auto& script : image.scripts())
    commands.Strings(std::array<std::string_view, 3>{"SCRIPT", "LOAD", *script});
  while (const auto batch = image.keys().Next()) {
    if (cancelled) return absl::CancelledError("it was cancelled");
    for (const keyspace::SavedKey& key : batch->keys) {
      if (batch->database != 0 || !MovesWith(key.name, slots_)) continue;
      WriteSet(key, commands);
      keys_written_ += keyspace::IsReserved(key.name) ? 0 : 1;
    }
    if (commands.buffer().size() < kBatchBytes) continue;
    FOOTFALL_RETURN_IF_ERROR(sink.Write(commands.buffer().view()));
    commands.Clear();
  }
  return sink.Write(commands.buffer().view());
}

void SlotCopy::Append(const changes::Record& record) {
  const std::lock_guard lock(mutex_);
  has_overflowed_ |= changes_.buffer().size() > max_bytes_;
  if (!has_overflowed_) writer_.Write(record, changes_);
}

absl::StatusOr<std::string> SlotCopy::TakeChanges() {
  std::unique_lock lock(mutex_);
  if (has_overflowed_) return FallenBehind();
  const resp::Writer taken = std::exchange(changes_, {});
  lock.unlock();
  return std::string(taken.buffer().view());
}

}  // namespace footfall::migration
