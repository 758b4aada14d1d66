// Reads the kinds of argument that several families share. A Read function that returns nothing
// has already replied with the error.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/commands/common/handler.h"
#include "server/dispatch/errors.h"

namespace footfall::commands {

// Clients match on the text of errors, so it is Redis's to the letter.
inline constexpr std::string_view kSyntaxError = "ERR syntax error";
inline constexpr std::string_view kNotAnInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kNoSuchDatabase = "ERR DB index is out of range";

// Replies with the error, for a Read function to return.
inline std::nullopt_t Refuse(Call& call, std::string_view error) {
  call.reply().Error(error);
  return std::nullopt;
}

std::optional<std::int64_t> ReadInteger(Call& call, std::string_view text);
// In milliseconds. It can be added to either clock.
std::optional<std::int64_t> ReadTimeout(Call& call, std::string_view text);
std::optional<int> ReadDatabase(Call& call, std::string_view text);
// True, after replying with the error, if `what` would leave database 0 in a cluster.
bool RefuseInCluster(Call& call, std::string_view what);
// A name that CLIENT LIST can show as one word. `what` it names is for the error.
std::optional<std::string_view> ReadLabel(Call& call, std::string_view what, std::string_view text);

// Nothing, SYNC or ASYNC, which all mean the same here.
bool IsFlushMode(resp::Arguments words);

struct ScanOptions {
  std::string_view pattern = "*";
  std::size_t count = 10;
  bool wants_strings = true;
};

// The words after the cursor, which change `options`. The last `own_words` are the caller's.
std::optional<ScanOptions> ReadScanOptions(Call& call, ScanOptions options, bool takes_type,
                                           std::size_t own_words = 0);

struct TimeFormat {
  std::int64_t unit_ms;
  bool from_now;
};

inline constexpr TimeFormat kSeconds = {1000, true};
inline constexpr TimeFormat kMilliseconds = {1, true};
inline constexpr TimeFormat kUnixSeconds = {1000, false};
inline constexpr TimeFormat kUnixMilliseconds = {1, false};

// A Unix time in milliseconds, which may have passed or be negative.
std::optional<std::int64_t> ReadDeadline(Call& call, std::string_view text, TimeFormat format);
// The same, but the number given must be positive.
std::optional<std::int64_t> ReadPositiveDeadline(Call& call, std::string_view text,
                                                 TimeFormat format);

}  // namespace footfall::commands
