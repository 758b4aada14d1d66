#include "server/replication/history.h"

#include <utility>

#include "base/check.h"

namespace footfall::replication {

void History::Restart(std::string id, Offset offset) {
  *this = History();
  live_ = true;
  id_ = std::move(id);
  begin_ = end_ = offset;
}

void History::Branch(std::string id) {
  previous_id_ = std::exchange(id_, std::move(id));
  previous_end_ = end_;
}

void History::Abandon() {
  Restart(RandomId(), end_);
  live_ = false;
}

void History::Append(std::string_view bytes) {
  end_ += std::ssize(bytes);
  while (!bytes.empty()) {
    if (chunks_.empty() || chunks_.back().size() == kChunkBytes) {
      chunks_.emplace_back().reserve(kChunkBytes);
    }
    const std::string_view part = bytes.substr(0, kChunkBytes - chunks_.back().size());
    chunks_.back() += part;
    bytes.remove_prefix(part.size());
  }
}

void History::KeepFrom(Offset offset) {
  for (; chunks_.size() > 1 && offset - begin_ >= Offset{kChunkBytes}; begin_ += kChunkBytes) {
    chunks_.pop_front();
  }
}

bool History::CanContinue(std::string_view id, Offset offset) const {
  const bool is_previous = !previous_id_.empty() && id == previous_id_ && offset <= previous_end_;
  return live_ && (id == id_ || is_previous) && begin_ <= offset && offset <= end_;
}

Offset History::CopyTo(resp::Buffer& out, Offset from, std::size_t most_bytes) const {
  FOOTFALL_CHECK(begin_ <= from && from <= end_);
  while (from < end_ && most_bytes > 0) {
    const std::size_t at = from - begin_;
    const std::string_view chunk = chunks_[at / kChunkBytes];
    const std::string_view part = chunk.substr(at % kChunkBytes, most_bytes);
    out.Append(part);
    from += std::ssize(part);
    most_bytes -= part.size();
  }
  return from;
}

}  // namespace footfall::replication
