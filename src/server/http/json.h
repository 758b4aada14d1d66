#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "server/http/message.h"

namespace footfall::http {

using Json = nlohmann::ordered_json;

// Consumes one of this server's own RESP3 replies, with no double, set or boolean in it. Maps
// become objects. Strings keep their bytes, which need not be UTF-8.
Json TakeReplyAsJson(std::string_view& bytes);

// Bytes that are not UTF-8 become U+FFFD.
Response JsonResponse(const Json& value, int status = 200);
Response ErrorResponse(std::string_view error, int status);
std::string AsUtf8(std::string_view bytes);

}  // namespace footfall::http
