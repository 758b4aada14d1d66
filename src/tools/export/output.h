// What both kinds of export need to write.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::exporter {

// These fail with the system's reason, such as a full disk.
absl::Status Write(std::ostream& out, std::string_view text);
absl::Status Flush(std::ostream& out);

// With its quotes. Empty unless the bytes are UTF-8.
std::optional<std::string> JsonString(std::string_view bytes);

}  // namespace footfall::exporter
