#include "server/commands/common/arguments.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/glob.h"
#include "base/numbers.h"
#include "base/text.h"

namespace footfall::commands {
namespace {

// Flattened, because GCC returns an optional through memory, with a stall each time.
[[gnu::flatten]] std::optional<std::int64_t> ReadTimeFrom(std::int64_t least, Call& call,
                                                          std::string_view text,
                                                          TimeFormat format) {
  const std::optional<std::int64_t> time = ParseInteger(text);
  if (!time) return Refuse(call, kNotAnInteger);
  std::int64_t deadline_ms = 0;
  if (*time < least || __builtin_mul_overflow(*time, format.unit_ms, &deadline_ms) ||
      __builtin_add_overflow(deadline_ms, format.from_now ? call.now_ms() : 0, &deadline_ms)) {
    return Refuse(call,
                  fmt::format("ERR invalid expire time in '{}' command", call.command().name));
  }
  return deadline_ms;
}

}  // namespace

std::optional<std::int64_t> ReadInteger(Call& call, std::string_view text) {
  const std::optional<std::int64_t> integer = ParseInteger(text);
  if (!integer) return Refuse(call, kNotAnInteger);
  return *integer;
}

std::optional<std::int64_t> ReadTimeout(Call& call, std::string_view text) {
  const std::optional<std::int64_t> timeout_ms = ParseInteger(text);
  if (!timeout_ms) return Refuse(call, "ERR timeout is not an integer or out of range");
  if (*timeout_ms < 0) return Refuse(call, "ERR timeout is negative");
  if (*timeout_ms > INT64_MAX - call.now_ms()) return Refuse(call, "ERR timeout is out of range");
  return timeout_ms;
}

bool RefuseInCluster(Call& call, std::string_view what) {
  if (!call.services().cluster.enabled() || call.worker().replaying()) return false;
  call.reply().Error(fmt::format("ERR {} is not allowed in cluster mode", what));
  return true;
}

std::optional<int> ReadDatabase(Call& call, std::string_view text) {
  const std::optional<std::int64_t> index = ReadInteger(call, text);
  if (!index) return std::nullopt;
  if (!std::in_range<int>(*index)) {
    return Refuse(call, "ERR value is out of range, value must between -2147483648 and 2147483647");
  }
  if (*index < 0 || *index >= call.settings().databases) return Refuse(call, kNoSuchDatabase);
  return static_cast<int>(*index);
}

std::optional<std::string_view> ReadLabel(Call& call, std::string_view what,
                                          std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; })) return text;
  return Refuse(call,
                fmt::format("ERR {} cannot contain spaces, newlines or special characters.", what));
}

bool IsFlushMode(resp::Arguments words) {
  if (words.size() != 1) return words.empty();
  return EqualsIgnoringCase(words[0], "sync") || EqualsIgnoringCase(words[0], "async");
}

std::optional<std::int64_t> ReadDeadline(Call& call, std::string_view text, TimeFormat format) {
  return ReadTimeFrom(INT64_MIN, call, text, format);
}

std::optional<std::int64_t> ReadPositiveDeadline(Call& call, std::string_view text,
                                                 TimeFormat format) {
  return ReadTimeFrom(1, call, text, format);
}

std::optional<ScanOptions> ReadScanOptions(Call& call, ScanOptions options, bool takes_type,
                                           std::size_t own_words) {
  for (std::size_t i = 2; i + own_words < call.args().size(); i += 2) {
    if (i + 1 == call.args().size()) return Refuse(call, kSyntaxError);
    const std::string_view value = call.arg(i + 1);
    if (EqualsIgnoringCase(call.arg(i), "match")) {
      if (GlobIsTooComplex(value)) return Refuse(call, kGlobTooComplex);
      options.pattern = value;
    } else if (takes_type && EqualsIgnoringCase(call.arg(i), "type")) {
      options.wants_strings = EqualsIgnoringCase(value, "string");
    } else if (EqualsIgnoringCase(call.arg(i), "count")) {
      const std::optional<std::int64_t> count = ReadInteger(call, value);
      if (!count) return std::nullopt;
      if (*count < 1) return Refuse(call, kSyntaxError);
      options.count = *count;
    } else {
      return Refuse(call, kSyntaxError);
    }
  }
  return options;
}

}  // namespace footfall::commands
