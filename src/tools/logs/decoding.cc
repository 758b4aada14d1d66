#include "tools/logs/decoding.h"

#include <archive.h>
#include <iconv.h>
#include <zlib.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/check.h"
#include "base/text.h"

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

// Opens bzip2, xz and zstd, and passes other bytes on as they are.
class ArchiveSource final : public io::Source {
 public:
  explicit ArchiveSource(std::unique_ptr<io::Source> input) : input_(std::move(input)) {
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_read_support_format_raw(archive_.get());
  }

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    if (!state_) {
      archive_entry* entry = nullptr;
      state_ = archive_read_open(archive_.get(), this, nullptr, Supply, nullptr);
      if (state_ == ARCHIVE_OK) state_ = archive_read_next_header(archive_.get(), &entry);
    }
    if (state_ == ARCHIVE_EOF && input_status_.ok()) return 0;
    const la_ssize_t count =
        state_ == ARCHIVE_OK ? archive_read_data(archive_.get(), buffer.data(), buffer.size()) : -1;
    FOOTFALL_RETURN_IF_ERROR(input_status_);
    if (count >= 0) return static_cast<std::size_t>(count);
    const char* reason = archive_error_string(archive_.get());
    return Error("the compressed data is damaged or cut short ({})", reason ? reason : "no reason");
  }

 private:
  static la_ssize_t Supply(archive* /*unused*/, void* source, const void** bytes) {
    auto& self = *static_cast<ArchiveSource*>(source);
    const absl::StatusOr<std::size_t> count = self.input_->Read(self.block_);
    self.input_status_.Update(count.status());
    *bytes = self.block_.data();
    return count.ok() ? static_cast<la_ssize_t>(*count) : la_ssize_t{ARCHIVE_FATAL};
  }

  std::unique_ptr<io::Source> input_;
  absl::Status input_status_;
  std::string block_ = std::string(64 << 10, '\0');
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::optional<int> state_;  // What opening it gave.
};

// Any number of gzip members, as `cat a.gz b.gz` makes. libarchive does not check their checksums,
// and would pass on a damaged log as sound.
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
class IconvSource final : public io::Source {
 public:
  IconvSource(std::unique_ptr<Lookahead> input, iconv_t converter, std::string encoding)
      : input_(std::move(input)), converter_(converter), encoding_(std::move(encoding)) {}
  IconvSource(const IconvSource&) = delete;
  IconvSource& operator=(const IconvSource&) = delete;
  ~IconvSource() override { iconv_close(converter_); }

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
    if (unread == input->size()) return Error("the {} text is damaged or cut short", encoding_);
    if (room == buffer.size()) return Read(buffer);  // It was only a mark, or a change of state.
    return buffer.size() - room;
  }

 private:
  std::unique_ptr<Lookahead> input_;
  iconv_t converter_;
  std::string encoding_;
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

absl::StatusOr<std::unique_ptr<io::Source>> Decode(std::unique_ptr<io::Source> bytes,
                                                   std::string encoding) {
  auto input = std::make_unique<Lookahead>(std::move(bytes));
  absl::StatusOr<std::span<char>> peeked = input->Peek(kMagicReachBytes);
  const auto start = [&] { return std::string_view(peeked->data(), peeked->size()); };
  if (!peeked.ok()) return peeked.status();
  if (start().starts_with(kGzipMagic)) {
    bytes = std::make_unique<GzipSource>(std::move(input));
  } else {
    bytes = std::move(input);
  }
  input = std::make_unique<Lookahead>(std::make_unique<ArchiveSource>(std::move(bytes)));
  peeked = input->Peek(kMagicReachBytes);
  if (!peeked.ok()) return peeked.status();
  FOOTFALL_RETURN_IF_ERROR(RefuseForeignFile(start()));

  if (start().starts_with("\xff\xfe") || start().starts_with("\xfe\xff")) encoding = "UTF-16";
  if (encoding.empty() || start().starts_with("\xef\xbb\xbf")) return input;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return Error("cannot convert from {}; iconv -l lists the encodings", Quoted(encoding));
  }
  return std::make_unique<IconvSource>(std::move(input), converter, std::move(encoding));
}

}  // namespace footfall::importer
