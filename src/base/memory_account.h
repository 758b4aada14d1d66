#pragma once

#include <atomic>
#include <cstddef>

namespace footfall {

// The bytes that several owners hold in all, which any thread may read without a lock.
class MemoryAccount {
 public:
  // One owner's part. Only the owner sets it.
  class Share {
   public:
    explicit Share(MemoryAccount& account) : account_(account) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { Set(0); }

    std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

    // Touches the shared total only if the part has changed. A fall wraps around, as it should.
    void Set(std::size_t new_bytes) {
      if (new_bytes == bytes()) return;
      account_.bytes_.fetch_add(new_bytes - bytes(), std::memory_order_relaxed);
      bytes_.store(new_bytes, std::memory_order_relaxed);
    }

   private:
    MemoryAccount& account_;
    std::atomic<std::size_t> bytes_ = 0;
  };

  std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

 private:
  alignas(64) std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace footfall
