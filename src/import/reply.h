// The RESP2 replies that an import expects: one value, or a flat array of them.
#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "io/stream.h"

namespace footfall::importer {

struct Reply {
  bool is_error = false;
  std::string text;                   // Empty for nil.
  std::vector<std::string> elements;  // Of an array.
};

// Accepts untrusted bytes, up to 64 KiB, and reads none past the reply.
absl::StatusOr<Reply> ReadReply(io::Source& source);

}  // namespace footfall::importer
