// Byte streams, so that a format need not know whether it is in a file, a socket or memory.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace footfall::io {

class Source {
 public:
  virtual ~Source() = default;

  // Fills the start of `buffer`, which must not be empty, and returns how much: 0 only at the end.
  virtual absl::StatusOr<std::size_t> Read(std::span<char> buffer) = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;

  // Writes all of `bytes`. After a failure, any prefix of them may have been written.
  virtual absl::Status Write(std::string_view bytes) = 0;
};

// Reads from bytes that must outlive it.
class StringSource final : public Source {
 public:
  explicit StringSource(std::string_view bytes) : unread_(bytes) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    const std::size_t count = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view unread_;
};

class StringSink final : public Sink {
 public:
  absl::Status Write(std::string_view bytes) override {
    bytes_ += bytes;
    return absl::OkStatus();
  }

  const std::string& bytes() const& { return bytes_; }
  std::string bytes() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace footfall::io
