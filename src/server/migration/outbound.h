// What the source of a move sends: the commands of the stream of changes that touch its slots.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/status.h"
#include "data/changes/stream.h"
#include "data/persistence/snapshot_queue.h"
#include "formats/resp/request_parser.h"
#include "server/migration/parts.h"

namespace footfall::migration {

// Picks a move's commands out of a stream, and packs them into batches of whole commands. The
// target serves none of the keys until it has them all, so a transaction need not stay in one
// batch.
class Batcher {
 public:
  explicit Batcher(const SlotSet& slots) : slots_(slots) {}

  // The stream may be split anywhere. It fails on a flush, which a move cannot follow.
  absl::Status Add(std::string_view bytes);

  std::size_t size_bytes() const { return size_bytes_; }
  bool has_full_batch() const { return batches_.size() > 1; }
  // There must be some bytes.
  std::string TakeBatch();

 private:
  absl::Status AddCommand(resp::Arguments args, std::string_view bytes);

  const SlotSet slots_;
  resp::Buffer input_;
  resp::RequestParser parser_;
  bool is_in_first_database_ = true;
  std::deque<std::string> batches_;
  std::size_t size_bytes_ = 0;
};

// The keys of some slots at one instant, as SET commands, and every change from that instant on.
// It takes its turn in the snapshot queue, as a full sync does.
class SlotCopy final : private persistence::SnapshotJob, private changes::Tap {
 public:
  // No lock may be held for making or destroying it.
  SlotCopy(const Parts& parts, const SlotSet& slots);
  ~SlotCopy() override;

  // Null until its turn has come.
  persistence::Spool* keys();
  std::size_t key_count() const { return key_count_; }
  std::size_t keys_written() const { return keys_written_; }

  // The changes to any slot since the last call. It fails if they have outgrown `max_bytes`.
  absl::StatusOr<std::string> TakeChanges();
  std::size_t max_bytes() const { return max_bytes_; }

 private:
  bool Prepare() override { return true; }
  bool Begin(const persistence::Image& image, const std::atomic<bool>& cancelled) override;
  absl::Status Write(persistence::Image& image, const std::atomic<bool>& cancelled) override;
  void End(const absl::Status& /*result*/) override {}
  absl::Status WriteKeys(persistence::Image& image, io::Sink& sink,
                         const std::atomic<bool>& cancelled);

  void Append(const changes::Record& record) override;
  void Announce(std::string_view /*commands*/) override {}

  const Parts& parts_;
  const SlotSet slots_;
  const std::size_t max_bytes_;
  const std::unique_ptr<persistence::Spool> spool_;
  std::atomic<bool> has_begun_ = false;
  std::atomic<std::size_t> key_count_ = 0;
  std::atomic<std::size_t> keys_written_ = 0;

  std::mutex mutex_;  // A leaf, for the rest.
  changes::RecordWriter writer_;
  resp::Writer changes_;
  bool has_overflowed_ = false;
};

// The error for changes that have outgrown that limit.
absl::Status FallenBehind();

}  // namespace footfall::migration
