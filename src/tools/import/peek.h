#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/io/stream.h"

namespace footfall::importer {

// The start of the text that the bytes decode to, or less if they are damaged. `bytes` is replaced
// by a source that gives them all again, since a pipe cannot be read twice.
std::string PeekAtText(std::unique_ptr<io::Source>& bytes, std::size_t count);

}  // namespace footfall::importer
