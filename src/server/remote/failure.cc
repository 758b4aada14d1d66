#include "server/remote/failure.h"

#include <cerrno>
#include <system_error>

#include <openssl/err.h>

namespace footfall::remote {

void ClearFailures() {
  ERR_clear_error();
  errno = 0;
}

absl::Status LastFailure() {
  int code = errno;
  const auto error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) {
    code = ERR_GET_REASON(error);
  } else if (const char* reason = ERR_reason_error_string(error)) {
    return absl::UnavailableError(reason);
  }
  return absl::UnavailableError(code == 0 ? "the connection closed"
                                          : std::generic_category().message(code));
}

}  // namespace footfall::remote
