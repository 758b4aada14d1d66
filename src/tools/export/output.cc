#include "tools/export/output.h"

#include <cerrno>
#include <nlohmann/json.hpp>

namespace footfall::exporter {
namespace {

absl::Status StatusOf(const std::ostream& out) {
  return out ? absl::OkStatus() : SystemError(errno, "cannot write the export");
}

}  // namespace

absl::Status Write(std::ostream& out, std::string_view text) { return StatusOf(out << text); }

absl::Status Flush(std::ostream& out) { return StatusOf(out.flush()); }

std::optional<std::string> JsonString(std::string_view bytes) {
  try {
    return nlohmann::json(bytes).dump();
  } catch (const nlohmann::json::type_error&) {
    return std::nullopt;
  }
}

}  // namespace footfall::exporter
