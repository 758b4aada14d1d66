#include "data/persistence/fingerprint.h"

#include "formats/aof/crc32c.h"

namespace footfall::persistence {

void Fingerprint::Add(std::string_view bytes) {
  size_bytes += bytes.size();
  crc = aof::Crc32c(bytes, crc);
}

std::string Fingerprint::ToString() const { return fmt::format("{}-{:08x}", size_bytes, crc); }

absl::Status FingerprintingSink::Write(std::string_view bytes) {
  fingerprint_.Add(bytes);
  return next_.Write(bytes);
}

absl::StatusOr<std::size_t> FingerprintingSource::Read(std::span<char> buffer) {
  absl::StatusOr<std::size_t> count = next_.Read(buffer);
  if (count.ok()) fingerprint_.Add({buffer.data(), *count});
  return count;
}

absl::StatusOr<Fingerprint> FingerprintingSource::Finish() {
  std::string buffer(std::size_t{256} << 10, '\0');
  while (true) {
    const absl::StatusOr<std::size_t> count = Read(buffer);
    if (!count.ok()) return count.status();
    if (*count == 0) return fingerprint_;
  }
}

}  // namespace footfall::persistence
