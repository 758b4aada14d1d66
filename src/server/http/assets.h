#pragma once

#include <optional>
#include <string_view>

#include "server/http/message.h"

namespace footfall::http {

// A file of the folder `page`, or Chart.js, from inside the program.
std::optional<Response> FindAsset(std::string_view name);

}  // namespace footfall::http
