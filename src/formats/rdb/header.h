// The start of an RDB file: "REDIS" and four digits of version, or "VALKEY" and three.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/status.h"

namespace footfall::rdb {

inline constexpr std::size_t kHeaderBytes = 9;

// Returns the version, if it is one that we read. `header` is shorter only if the file is.
absl::StatusOr<int> ParseHeader(std::string_view header);

inline constexpr std::size_t kTelltaleBytes = 64;

// Guesses from its first kTelltaleBytes what a file is instead, or what was done to it. A sound
// file can hold the same signs by chance, so this only explains a failure.
std::optional<std::string_view> GuessMistake(std::string_view start);

}  // namespace footfall::rdb
