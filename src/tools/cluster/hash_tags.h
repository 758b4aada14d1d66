#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "base/status.h"
#include "tools/cluster/survey.h"

namespace footfall::cluster_tool {

// The name with its last part as a hash tag, as in uv:page:{42}. Globs such as uv:page:* then match
// it as before.
std::string WithHashTag(std::string_view series);

// Fails if any of the server's series has no hash tag, and prints the UV.RENAME for each.
absl::Status CheckHashTags(Nodes& nodes, const config::Address& server, std::ostream& out);

}  // namespace footfall::cluster_tool
