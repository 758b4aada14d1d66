// A user's name and key patterns as text, as in `reader %R~uv:* %R~pv:*`, for a node that reads on
// behalf of a user whom it may not know.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "server/acl/user.h"

namespace footfall::acl {

std::string DescribeKeyRights(const User& user);

// It accepts untrusted text. Only the keys restrict that user, who cannot log in.
absl::StatusOr<std::shared_ptr<const User>> UserWithKeyRights(std::string_view text);

}  // namespace footfall::acl
