// The start of an RDB file: "REDIS" and four digits of version, or "VALKEY" and three.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "formats/rdb/format.h"

namespace footfall::rdb {

inline constexpr std::size_t kHeaderBytes = 9;

// `header` is shorter only if the file is.
absl::StatusOr<Version> ParseHeader(std::string_view header);

// "Redis's RDB version 15".
std::string NameOf(Version version);

inline constexpr std::size_t kTelltaleBytes = 64;

// Guesses from its first kTelltaleBytes what a file is instead, or what was done to it. A sound
// file can hold the same signs by chance, so this only explains a failure.
std::optional<std::string_view> GuessMistake(std::string_view start);

}  // namespace footfall::rdb
