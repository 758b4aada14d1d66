#include "data/changes/stream.h"

#include <string>

namespace footfall::changes {

std::size_t Stream::allocated_bytes() const {
  const std::lock_guard lock(mutex_);
  return pending_.buffer().capacity();
}

void Stream::Append(const Record& record) {
  if (Tap* replicas = tap()) replicas->Append(record);
  if (Tap* move = move_tap()) move->Append(record);
  if (!logged_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  if (!logged_) return;
  const std::size_t earlier_bytes = pending_.buffer().size();
  writer_.Write(record, pending_);
  end_.store(end_ + (pending_.buffer().size() - earlier_bytes), std::memory_order_release);
}

Position Stream::Take(std::string& out) {
  const std::lock_guard lock(mutex_);
  const std::size_t bytes = TakeableBytes();
  out.append(pending_.buffer().view().substr(0, bytes));
  Drop(bytes);
  return cut_.value_or(end_);
}

void Stream::Cut() {
  const std::lock_guard lock(mutex_);
  logged_ = true;
  cut_ = end_;
  writer_.Restart();
}

void Stream::RemoveCut() {
  const std::lock_guard lock(mutex_);
  cut_.reset();
}

Position Stream::SkipToCut() {
  const std::lock_guard lock(mutex_);
  const Position position = cut_.value_or(end_);
  Drop(TakeableBytes());
  cut_.reset();
  return position;
}

void Stream::Disable() {
  const std::lock_guard lock(mutex_);
  logged_ = false;
  cut_.reset();
  pending_ = {};
}

std::size_t Stream::TakeableBytes() const {
  return pending_.buffer().size() - (end_ - cut_.value_or(end_));
}

// A block that was well filled is kept, or a busy server would grow it again for each write. The
// log's writer comes back soon even if there are no changes, and it is given back then.
void Stream::Drop(std::size_t bytes) {
  pending_.buffer().Trim();
  pending_.buffer().Consume(bytes);
}

}  // namespace footfall::changes
