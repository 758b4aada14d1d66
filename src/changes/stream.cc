#include "changes/stream.h"

#include <string>

namespace footfall::changes {

void WriteSelect(resp::Writer& out, int database) {
  out.Array(2);
  out.Bulk("SELECT");
  out.Bulk(std::to_string(database));
}

std::size_t Stream::allocated_bytes() const {
  const std::lock_guard lock(mutex_);
  return pending_.buffer().capacity();
}

void Stream::Append(const Record& record) {
  const std::lock_guard lock(mutex_);
  if (!enabled()) return;
  resp::Buffer& out = pending_.buffer();
  const std::size_t earlier_bytes = out.size();
  if (record.first_database != database_) WriteSelect(pending_, record.first_database);
  database_ = record.last_database;
  if (record.needs_transaction) out.Append("*1\r\n$5\r\nMULTI\r\n");
  out.Append(record.commands);
  if (record.needs_transaction) out.Append("*1\r\n$4\r\nEXEC\r\n");
  end_.store(end_ + (out.size() - earlier_bytes), std::memory_order_release);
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
  enabled_ = true;
  cut_ = end_;
  database_ = kNoDatabase;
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
  enabled_ = false;
  cut_.reset();
  Drop(TakeableBytes());
}

std::size_t Stream::TakeableBytes() const {
  return pending_.buffer().size() - (end_ - cut_.value_or(end_));
}

void Stream::Drop(std::size_t bytes) {
  pending_.buffer().Consume(bytes);
  pending_.buffer().Trim();
}

}  // namespace footfall::changes
