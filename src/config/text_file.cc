#include "config/text_file.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>

#include "config/settings.h"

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

}  // namespace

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
