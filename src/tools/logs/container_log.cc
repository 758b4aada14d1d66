#include "tools/logs/container_log.h"

#include <optional>

#include "tools/logs/json_object.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

struct WrappedPart {
  std::string_view text;
  bool from_stderr;
  bool ends_line;
};

std::optional<WrappedPart> UnwrapDocker(std::string_view line, std::string& space) {
  if (!TakeWord(line, R"({"log":")")) return std::nullopt;
  const std::string_view escaped = line.substr(0, FindQuote(line));
  line.remove_prefix(escaped.size());
  if (!TakeWord(line, R"(","stream":"std)")) return std::nullopt;
  space.clear();
  AppendUnescapedJson(space, escaped);
  const bool ends_line = space.ends_with('\n');
  if (ends_line) space.erase(space.find_last_not_of("\r\n") + 1);
  return WrappedPart{space, line.starts_with("err"), ends_line};
}

std::optional<WrappedPart> UnwrapCri(std::string_view line) {
  constexpr std::size_t kDateBytes = sizeof "2026-11-07" - 1;
  if (line.size() <= kDateBytes || line[kDateBytes] != 'T' || line[4] != '-') return std::nullopt;
  TakeUntil(line, ' ');
  const std::string_view stream = TakeUntil(line, ' ');
  const std::string_view tag = TakeUntil(line, ' ');
  if ((stream != "stdout" && stream != "stderr") || (tag != "F" && tag != "P")) return std::nullopt;
  return WrappedPart{line, stream == "stderr", tag == "F"};
}

}  // namespace

bool ContainerLog::Unwrap(Line& line) {
  const auto part = line.raw.starts_with('{') ? UnwrapDocker(line.raw, text_) : UnwrapCri(line.raw);
  if (!part) return true;
  line.text = part->text;
  line.from_stderr = part->from_stderr;
  std::string& held = parts_[part->from_stderr ? 1 : 0];
  if (part->ends_line && held.empty()) return true;
  if (held.size() <= kMaxLineBytes) held += part->text;
  if (!part->ends_line) return false;
  text_.swap(held);
  held.clear();
  line.too_long = text_.size() > kMaxLineBytes;
  line.text = line.too_long ? std::string_view() : text_;
  return true;
}

}  // namespace footfall::importer
