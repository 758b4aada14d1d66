#include "formats/resp/buffer.h"

#include <algorithm>

namespace footfall::resp {
namespace {

constexpr std::size_t kSmallestBlockBytes = 1024;
constexpr std::size_t kKeptBlockBytes = std::size_t{256} << 10;

}  // namespace

void Buffer::Trim() {
  if (capacity_ > kKeptBlockBytes && size() < capacity_ / 8) {
    MoveTo(std::max(2 * size(), kSmallestBlockBytes));
  }
}

void Buffer::MakeRoom(std::size_t min_bytes) {
  const std::size_t needed = size() + min_bytes;
  if (needed > limit_) {
    overflowed_ = true;
    begin_ = end_ = 0;
    if (capacity_ < min_bytes) MoveTo(min_bytes);
  } else if (needed <= capacity_ && begin_ >= size()) {
    // Sliding only when it frees as much as it moves keeps the cost per byte constant.
    std::memcpy(block_.get(), block_.get() + begin_, size());
    end_ -= begin_;
    begin_ = 0;
  } else {
    // So does an eighth to spare, for content that stays near the limit.
    MoveTo(std::max(std::min(needed + size(), limit_ + limit_ / 8), kSmallestBlockBytes));
  }
}

void Buffer::MoveTo(std::size_t capacity) {
  auto block = std::make_unique_for_overwrite<char[]>(capacity);
  end_ = view().copy(block.get(), capacity);
  begin_ = 0;
  block_ = std::move(block);
  capacity_ = capacity;
}

}  // namespace footfall::resp
