#include "server/http/json.h"

#include "base/check.h"
#include "formats/resp/reader.h"

namespace footfall::http {
namespace {

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace

Json TakeReplyAsJson(std::string_view& bytes) {
  using enum resp::Type;
  const auto [type, text, number] = resp::TakeElement(bytes);
  if (type == kNull) return nullptr;
  if (type == kInteger) return number;
  if (type == kSimple || type == kError || type == kBulk) return text;
  if (type == kVerbatim) return text.substr(sizeof "txt:" - 1);

  FOOTFALL_CHECK(type == kMap || type == kArray);
  Json all = type == kMap ? Json::object() : Json::array();
  for (std::int64_t i = 0; i < number; ++i) {
    if (type == kMap) {
      const std::string name = TakeReplyAsJson(bytes);
      all[name] = TakeReplyAsJson(bytes);
    } else {
      all.push_back(TakeReplyAsJson(bytes));
    }
  }
  return all;
}

Response JsonResponse(const Json& value, int status) {
  return {.status = status, .type = "application/json", .body = Dump(value) + '\n'};
}

Response ErrorResponse(std::string_view error, int status) {
  return JsonResponse({{"error", error}}, status);
}

std::string AsUtf8(std::string_view bytes) { return Json::parse(Dump(bytes)); }

}  // namespace footfall::http
