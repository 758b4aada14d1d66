// Tells one snapshot from another by its bytes, so that a copy of a file counts as the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/status.h"

namespace footfall::persistence {

struct Fingerprint {
  void Add(std::string_view bytes);
  std::string ToString() const;

  std::uint64_t size_bytes = 0;
  // CRC-32C. An RDB ends in its own CRC-64, so that of the whole file would always be 0.
  std::uint32_t crc = 0;
};

// Takes the fingerprint of what is written through it.
class FingerprintingSink final : public io::Sink {
 public:
  explicit FingerprintingSink(io::Sink& next) : next_(next) {}

  absl::Status Write(std::string_view bytes) override;
  const Fingerprint& fingerprint() const { return fingerprint_; }

 private:
  io::Sink& next_;
  Fingerprint fingerprint_;
};

// Takes the fingerprint of what is read through it.
class FingerprintingSource final : public io::Source {
 public:
  explicit FingerprintingSource(io::Source& next) : next_(next) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override;
  // Reads whatever is left.
  absl::StatusOr<Fingerprint> Finish();

 private:
  io::Source& next_;
  Fingerprint fingerprint_;
};

}  // namespace footfall::persistence
