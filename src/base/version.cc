#include "base/version.h"

namespace footfall {

std::string_view Version() { return FOOTFALL_VERSION; }

}  // namespace footfall
