// Helpers around absl::Status. Debian's Abseil has its own string_view, which does not convert
// from the standard one, so messages go in and out through these.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#define FOOTFALL_RETURN_IF_ERROR(expression)                                \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

namespace footfall {

// A failure with a formatted message.
template <typename... Args>
absl::Status Error(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// "CONTEXT: the system's text for errno `code`".
absl::Status SystemError(int code, std::string_view context);

// `status` with "CONTEXT: " before its message, and the same code. OK stays OK.
absl::Status Annotate(const absl::Status& status, std::string_view context);

// A copy to hand to another thread. ThreadSanitizer cannot follow the count of an ordinary copy's
// references, which falls inside Debian's Abseil.
inline absl::Status Unshared(const absl::Status& status) {
  return {status.code(), status.message()};
}

inline std::string_view Message(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

}  // namespace footfall
