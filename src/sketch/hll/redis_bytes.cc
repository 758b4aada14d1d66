#include "sketch/hll/redis_bytes.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/check.h"
#include "sketch/hll/kernels.h"
#include "sketch/hll/sparse_code.h"
#include "sketch/hll/sparse_kernels.h"

namespace footfall::hll {
namespace {

constexpr std::string_view kMagic = "HYLL";
constexpr std::size_t kEncodingOffset = 4;
constexpr std::size_t kUnusedOffset = 5;
constexpr std::size_t kCountOffset = 8;
constexpr char kDenseEncoding = 0;
constexpr char kSparseEncoding = 1;
constexpr std::size_t kDenseSizeBytes = kHeaderSizeBytes + kSixBitSizeBytes;

bool LooksLikeSketch(std::string_view bytes) {
  if (bytes.size() < kHeaderSizeBytes || !bytes.starts_with(kMagic)) return false;
  return bytes[kEncodingOffset] == kSparseEncoding ||
         (bytes[kEncodingOffset] == kDenseEncoding && bytes.size() == kDenseSizeBytes);
}

Header ReadHeader(std::string_view bytes) {
  Header header{.cached_count = LoadWord(&bytes[kCountOffset])};
  bytes.copy(header.unused.data(), header.unused.size(), kUnusedOffset);
  return header;
}

void WriteCount(std::span<char> bytes, std::uint64_t cached_count) {
  std::memcpy(&bytes[kCountOffset], &cached_count, sizeof cached_count);
}

enum class Spelling { kAny, kAsWritten };

// `bytes` must look like a sketch. Dense registers have only one spelling.
std::optional<Sketch> ReadSketch(std::string_view bytes, Spelling spelling) {
  const std::string_view body = bytes.substr(kHeaderSizeBytes);
  if (bytes[kEncodingOffset] == kDenseEncoding) {
    Ranks ranks;
    UnpackSixBits(std::span(body).first<kSixBitSizeBytes>(), ranks);
    return Sketch::Dense(ReadHeader(bytes), ranks);
  }
  RegisterList sorted;
  const SparseSpelling found = ReadSparse(body, sorted);
  if (found == SparseSpelling::kAsWritten)
    return Sketch::Sparse(ReadHeader(bytes), sorted, body.size());
  if (found == SparseSpelling::kInvalid || spelling == Spelling::kAsWritten) return std::nullopt;
  return Sketch::Sparse(ReadHeader(bytes), sorted, SparseSize(sorted));
}

}  // namespace

Encoding EncodingOf(std::string_view bytes) {
  if (!LooksLikeSketch(bytes)) return Encoding::kNone;
  return bytes[kEncodingOffset] == kDenseEncoding ? Encoding::kDense : Encoding::kSparse;
}

std::size_t EncodedSize(const Sketch& sketch) {
  return sketch.dense() ? kDenseSizeBytes : kHeaderSizeBytes + sketch.sparse_size_bytes();
}

void EncodeTo(const Sketch& sketch, std::span<char> out) {
  FOOTFALL_CHECK(out.size() == EncodedSize(sketch));
  const Header header = sketch.header();
  std::ranges::copy(kMagic, out.data());
  out[kEncodingOffset] = sketch.dense() ? kDenseEncoding : kSparseEncoding;
  std::ranges::copy(header.unused, &out[kUnusedOffset]);
  WriteCount(out, header.cached_count);

  const std::span<char> body = out.subspan(kHeaderSizeBytes);
  if (sketch.dense()) {
    PackSixBits(Union(sketch.registers()).ranks(), body.first<kSixBitSizeBytes>());
  } else {
    RegisterList sorted;
    sketch.registers().ListIn(sorted);
    WriteSparse(sorted, body);
  }
}

std::string Encode(const Sketch& sketch) {
  std::string bytes(EncodedSize(sketch), '\0');
  EncodeTo(sketch, bytes);
  return bytes;
}

absl::StatusOr<Sketch> Decode(std::string_view bytes) {
  if (!LooksLikeSketch(bytes)) return absl::InvalidArgumentError("not a HyperLogLog");
  std::optional<Sketch> sketch = ReadSketch(bytes, Spelling::kAny);
  if (!sketch) return absl::DataLossError("the HyperLogLog's runs do not make 16384 registers");
  return *std::move(sketch);
}

std::optional<Sketch> DecodeExact(std::string_view bytes) {
  if (!LooksLikeSketch(bytes)) return std::nullopt;
  return ReadSketch(bytes, Spelling::kAsWritten);
}

void StoreCachedCount(std::span<char> bytes, std::uint64_t count) {
  FOOTFALL_CHECK(bytes.size() >= kHeaderSizeBytes && count < kStaleBit);
  WriteCount(bytes, count);
}

}  // namespace footfall::hll
