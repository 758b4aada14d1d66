#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

namespace footfall::resp {

// A queue of bytes in one block: written at the back, consumed from the front. Unlike a string, it
// hands out room without filling it first.
class Buffer {
 public:
  std::string_view view() const { return {block_.get() + begin_, size()}; }
  std::size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }
  std::size_t capacity() const { return capacity_; }

  // Rather than grow much past `bytes`, the buffer drops its content and is marked as overflowed.
  // So those who write need no checks, and the limit costs nothing until the block is full.
  // 0 is no limit.
  void set_limit(std::size_t bytes) { limit_ = bytes == 0 ? kNoLimit : std::min(bytes, kNoLimit); }
  // If so, the content makes no sense until Clear.
  bool overflowed() const { return overflowed_; }

  // All the room at the back, which is at least `min_bytes`. It may move the content.
  std::span<char> Room(std::size_t min_bytes) {
    if (capacity_ - end_ < min_bytes) [[unlikely]] {
      MakeRoom(min_bytes);
    }
    return {block_.get() + end_, capacity_ - end_};
  }

  // Adds the first `bytes` of the room to the content.
  void Commit(std::size_t bytes) { end_ += bytes; }

  void Append(std::string_view bytes) {
    Commit(bytes.copy(Room(bytes.size()).data(), bytes.size()));
  }

  void Consume(std::size_t bytes) {
    begin_ += bytes;
    if (empty()) begin_ = end_ = 0;
  }

  // Keeps the first `bytes` of the content.
  void Truncate(std::size_t bytes) { end_ = begin_ + std::min(bytes, size()); }

  void Clear() {
    begin_ = end_ = 0;
    overflowed_ = false;
  }

  // Gives back a block that one large message left behind.
  void Trim();

 private:
  static constexpr std::size_t kNoLimit = SIZE_MAX / 2;

  void MakeRoom(std::size_t min_bytes);
  void MoveTo(std::size_t capacity);

  std::unique_ptr<char[]> block_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t limit_ = kNoLimit;
  bool overflowed_ = false;
};

}  // namespace footfall::resp
