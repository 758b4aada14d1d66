#include "tools/import/decoding.h"

#include <iconv.h>
#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/check.h"

namespace footfall::importer {
namespace {

using namespace std::string_view_literals;

// Lets its reader look at bytes before taking them.
class Lookahead final : public io::Source {
 public:
  explicit Lookahead(std::unique_ptr<io::Source> source) : source_(std::move(source)) {}

  // At least `size_bytes`, unless the source ends first.
  absl::StatusOr<std::span<char>> Peek(std::size_t size_bytes) {
    while (held_.size() - taken_ < size_bytes && !ended_) {
      held_.erase(0, std::exchange(taken_, 0));
      const std::size_t kept = held_.size();
      held_.resize(kept + kBlockBytes);
      const absl::StatusOr<std::size_t> count = source_->Read(std::span(held_).subspan(kept));
      if (!count.ok()) return count.status();
      held_.resize(kept + *count);
      ended_ = *count == 0;
    }
    return std::span(held_).subspan(taken_);
  }

  void Skip(std::size_t size_bytes) { taken_ += size_bytes; }

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    if (taken_ == held_.size() && !ended_) return source_->Read(buffer);
    const std::size_t count = held_.copy(buffer.data(), buffer.size(), taken_);
    Skip(count);
    return count;
  }

 private:
  static constexpr std::size_t kBlockBytes = 32 << 10;

  std::unique_ptr<io::Source> source_;
  std::string held_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

// Any number of gzip members, as `cat a.gz b.gz` makes.
class GzipSource final : public io::Source {
 public:
  explicit GzipSource(std::unique_ptr<Lookahead> input) : input_(std::move(input)) {
    constexpr int kGzipHeader = 16;
    FOOTFALL_CHECK(inflateInit2(&stream_, MAX_WBITS + kGzipHeader) == Z_OK);
  }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out == buffer.size()) {
      const absl::StatusOr<std::span<char>> input = input_->Peek(1);
      if (!input.ok()) return input.status();
      if (input->empty() && !in_member_) break;
      if (input->empty()) return Error("the gzip data is cut short");
      FOOTFALL_RETURN_IF_ERROR(Inflate(*input));
    }
    return buffer.size() - stream_.avail_out;
  }

 private:
  absl::Status Inflate(std::span<char> input) {
    if (!in_member_ && input.front() == '\0') {  // Padding to a whole block.
      input_->Skip(1);
      return absl::OkStatus();
    }
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    input_->Skip(input.size() - stream_.avail_in);
    in_member_ = result != Z_STREAM_END;
    if (result == Z_OK || (result == Z_STREAM_END && inflateReset(&stream_) == Z_OK)) {
      return absl::OkStatus();
    }
    return Error("the gzip data is damaged ({})", stream_.msg ? stream_.msg : zError(result));
  }

  std::unique_ptr<Lookahead> input_;
  z_stream stream_{};
  bool in_member_ = false;
};

// Its reader's buffer must have room for a whole character.
class Utf16Source final : public io::Source {
 public:
  Utf16Source(std::unique_ptr<Lookahead> input, iconv_t converter)
      : input_(std::move(input)), converter_(converter) {}
  Utf16Source(const Utf16Source&) = delete;
  Utf16Source& operator=(const Utf16Source&) = delete;
  ~Utf16Source() override { iconv_close(converter_); }

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    constexpr std::size_t kMaxCharacterBytes = 4;
    const absl::StatusOr<std::span<char>> input = input_->Peek(kMaxCharacterBytes);
    if (!input.ok()) return input.status();
    if (input->empty()) return 0;
    char* from = input->data();
    char* to = buffer.data();
    std::size_t unread = input->size();
    std::size_t room = buffer.size();
    iconv(converter_, &from, &unread, &to, &room);
    input_->Skip(input->size() - unread);
    if (room == buffer.size()) return Error("the UTF-16 text is damaged or cut short");
    return buffer.size() - room;
  }

 private:
  std::unique_ptr<Lookahead> input_;
  iconv_t converter_;
};

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::size_t kMagicReachBytes = 512;

absl::Status RefuseForeignFile(std::string_view start) {
  struct Signature {
    std::size_t offset;
    std::string_view magic;
    std::string_view advice;
  };
  constexpr Signature kSignatures[] = {
      {0, kGzipMagic, "compressed twice; pipe it through zcat"},
      {0, "\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat"},
      {0, "\xfd\x37zXZ", "compressed with xz; pipe it through xzcat"},
      {4, "1AY&SY", "compressed with bzip2; pipe it through bzcat"},
      {0, "PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"},
      {0, "\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
      {257, "ustar\0"sv, "a tar archive; unpack it"},
      {257, "ustar  \0"sv, "a tar archive; unpack it"},
      {0, "\xff\xfe\0\0"sv, "UTF-32; save it as UTF-8"},
      {0, "\0\0\xfe\xff"sv, "UTF-32; save it as UTF-8"},
  };
  for (const auto& [offset, magic, advice] : kSignatures) {
    if (offset < start.size() && start.substr(offset).starts_with(magic)) {
      return Error("the file is {}", advice);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<io::Source>> Decode(std::unique_ptr<io::Source> bytes) {
  auto input = std::make_unique<Lookahead>(std::move(bytes));
  absl::StatusOr<std::span<char>> peeked = input->Peek(kMagicReachBytes);
  const auto start = [&] { return std::string_view(peeked->data(), peeked->size()); };
  if (peeked.ok() && start().starts_with(kGzipMagic)) {
    input = std::make_unique<Lookahead>(std::make_unique<GzipSource>(std::move(input)));
    peeked = input->Peek(kMagicReachBytes);
  }
  if (!peeked.ok()) return peeked.status();
  FOOTFALL_RETURN_IF_ERROR(RefuseForeignFile(start()));

  const bool little_endian = start().starts_with("\xff\xfe");
  if (!little_endian && !start().starts_with("\xfe\xff")) return input;
  iconv_t converter = iconv_open("UTF-8", little_endian ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return SystemError(errno, "cannot convert UTF-16; save the file as UTF-8");
  }
  return std::make_unique<Utf16Source>(std::move(input), converter);
}

}  // namespace footfall::importer
