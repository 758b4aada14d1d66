#include "server/acl/declarations.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "base/io/replace_file.h"
#include "base/text.h"
#include "base/words.h"

namespace footfall::acl {
namespace {

// `words` are a name and its rules.
absl::Status Declare(std::span<const std::string> words, const RuleContext& context,
                     UserMap& users) {
  if (words.empty() || words[0].find_first_of("><#!") == 0) return Error("a user has no name");
  const std::string& name = words[0];
  FOOTFALL_RETURN_IF_ERROR(CheckUserName(name));
  if (users.contains(name)) return Error("Duplicate user '{}' found", name);

  auto user = std::make_shared<User>(name, context);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (const absl::Status status = user->Apply(words[i], context); !status.ok()) {
      const std::string shown =
          IsSafeToShow(words[i], words[i - 1]) ? Quoted(words[i]) : std::to_string(i);
      return Annotate(status, fmt::format("user '{}', rule {}", name, shown));
    }
  }
  users.emplace(name, std::move(user));
  return absl::OkStatus();
}

absl::Status CheckUserFileSize(const std::filesystem::path& path, std::size_t bytes) {
  constexpr std::size_t kMaxMebibytes = 64;
  if (bytes <= kMaxMebibytes << 20) return absl::OkStatus();
  return Error("{}: over {} MiB is too large for an ACL file", path.string(), kMaxMebibytes);
}

absl::StatusOr<std::string> ReadText(io::FileSystem& file_system,
                                     const std::filesystem::path& path) {
  const auto file = file_system.OpenForReading(path);
  if (!file.ok()) return file.status();
  std::string text;
  std::array<char, 4096> buffer{};
  while (true) {
    const absl::StatusOr<std::size_t> count = (*file)->Read(buffer);
    if (!count.ok()) return count.status();
    if (*count == 0) break;
    text.append(buffer.data(), *count);
    FOOTFALL_RETURN_IF_ERROR(CheckUserFileSize(path, text.size()));
  }
  if (text.find('\0') != std::string::npos) {
    return Error("{}: the file is binary or UTF-16; save it as UTF-8", path.string());
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

// Consumes a line and its end, which is LF, CRLF or CR.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::vector<std::string> SplitAtBlanks(std::string_view line) {
  std::vector<std::string> words;
  while (!line.empty()) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    if (!word.empty()) words.emplace_back(word);
    line.remove_prefix(std::min(word.size() + 1, line.size()));
  }
  return words;
}

bool IsBlankOrComment(std::span<const std::string> words) {
  return words.empty() || words[0].starts_with('#');
}

absl::Status ParseFileLine(std::string_view line, const RuleContext& context, UserMap& users) {
  const std::vector<std::string> words = SplitAtBlanks(line);
  if (IsBlankOrComment(words)) return absl::OkStatus();
  if (line.find(kNoBreakSpace) != std::string_view::npos) {
    return Error("the line has a no-break space (U+00A0); use plain spaces");
  }
  if (!EqualsIgnoringCase(words[0], "user")) {
    return Error("the line should start with the keyword 'user', followed by the username");
  }
  return Declare(std::span(words).subspan(1), context, users);
}

}  // namespace

absl::StatusOr<UserMap> ReadUserFile(io::FileSystem& file_system, const std::filesystem::path& path,
                                     const RuleContext& context) {
  const absl::StatusOr<std::string> text = ReadText(file_system, path);
  if (!text.ok()) return text.status();
  UserMap users;
  std::string_view unread = *text;
  for (int number = 1; !unread.empty(); ++number) {
    if (const absl::Status status = ParseFileLine(TakeLine(unread), context, users); !status.ok()) {
      return Annotate(status, fmt::format("{}:{}", path.string(), number));
    }
  }
  return users;
}

absl::Status WriteUserFile(io::FileSystem& file_system, const std::filesystem::path& path,
                           UserMap users) {
  // Saving is also the way to replace a file that has been removed or damaged.
  const std::string old_text = ReadText(file_system, path).value_or("");
  std::string text;
  for (std::string_view unread = old_text; !unread.empty();) {
    const std::string_view line = TakeLine(unread);
    const std::vector<std::string> words = SplitAtBlanks(line);
    if (IsBlankOrComment(words)) {
      text.append(line).push_back('\n');
    } else if (words.size() > 1) {
      if (const auto user = users.extract(words[1])) text += user.mapped()->Describe() + '\n';
    }
  }
  for (const auto& [name, user] : users) text += user->Describe() + '\n';
  FOOTFALL_RETURN_IF_ERROR(CheckUserFileSize(path, text.size()));
  return io::ReplaceFile(file_system, path, [&](io::Sink& sink) { return sink.Write(text); });
}

absl::StatusOr<UserMap> ParseUserLines(std::span<const std::string> lines,
                                       const RuleContext& context) {
  UserMap users;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::optional<std::vector<std::string>> words = SplitWords(lines[i]);
    const absl::Status status =
        words ? Declare(*words, context, users) : Error("the quotes are unbalanced");
    if (!status.ok()) return Annotate(status, fmt::format("user declaration {}", i + 1));
  }
  return users;
}

}  // namespace footfall::acl
