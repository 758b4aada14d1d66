#include "server/config/text_file.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>

#include "base/text.h"
#include "server/config/settings.h"

namespace footfall::config {
namespace {

constexpr std::size_t kMaxFileBytes = kMebibyte;

absl::StatusOr<std::string> ReadAtMost(const std::filesystem::path& path, std::size_t max_bytes) {
  const std::string context = "cannot read " + path.string();
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) return SystemError(errno, context);
  std::string bytes(max_bytes, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) return SystemError(errno, context);
  return bytes;
}

// Turns CRLF, and CR alone, into LF.
std::string WithUnixLineEnds(std::string_view text) {
  std::string result;
  char previous = '\0';
  for (const char c : text) {
    if (c != '\n' || previous != '\r') result += c == '\r' ? '\n' : c;
    previous = c;
  }
  return result;
}

// The length of the well-formed UTF-8 character that starts `text`, or 0 if none does.
std::size_t CharacterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xc0) != 0x80) return 0;
    code = (code << 6) | (c & 0x3f);
  }
  constexpr char32_t kSmallestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kSmallestOfLength[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

bool HasControlCharacter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
}

absl::Status CheckUtf8(std::string_view text, const std::filesystem::path& path) {
  for (int line = 1; !text.empty();) {
    const std::size_t length = CharacterLength(text);
    if (length == 0) {
      return Error("{}:{}: the byte {} is not UTF-8; save the file as UTF-8", path.string(), line,
                   Quoted(text.substr(0, 1)));
    }
    if (text.front() == '\n') ++line;
    text.remove_prefix(length);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> bytes = ReadAtMost(path, kMaxFileBytes + 1);
  if (!bytes.ok()) return bytes.status();

  std::string_view text = *bytes;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return Error("{}: the file is UTF-16; save it as UTF-8", path.string());
  }
  if (text.find('\0') != std::string_view::npos) {
    return Error("{}: the file is binary or UTF-16; expected UTF-8 text", path.string());
  }
  if (text.size() > kMaxFileBytes) {
    return Error("{}: the file is over 1 MiB, too large for a configuration", path.string());
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return WithUnixLineEnds(text);
}

}  // namespace footfall::config
