#include "support/paths.h"

namespace footfall::test {

std::string SourcePath(std::string_view name) {
  return std::string(FOOTFALL_SOURCE_DIR "/").append(name);
}

std::string ProgramPath() { return FOOTFALL_PROGRAM; }

}  // namespace footfall::test
