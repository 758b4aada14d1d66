#pragma once

#include <string_view>

namespace footfall {

// Redis's glob dialect: `*`, `?`, `[abc]`, `[^a-c]`, and `\` to escape. It does not recurse, and
// takes at most pattern length times text length steps.
bool GlobMatches(std::string_view pattern, std::string_view text);

}  // namespace footfall
