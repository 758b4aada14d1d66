#include "base/status.h"

#include <system_error>

namespace footfall {

absl::Status SystemError(int code, std::string_view context) {
  return {absl::ErrnoToStatusCode(code),
          fmt::format("{}: {}", context, std::generic_category().message(code))};
}

absl::Status Annotate(const absl::Status& status, std::string_view context) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", context, Message(status))};
}

}  // namespace footfall
