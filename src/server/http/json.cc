#include "server/http/json.h"

#include "base/check.h"
#include "base/numbers.h"

namespace footfall::http {
namespace {

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace

Json TakeReplyAsJson(std::string_view& bytes) {
  const char type = bytes.front();
  const std::string_view line = bytes.substr(1, bytes.find('\r') - 1);
  bytes.remove_prefix(line.size() + 3);
  if (type == '_') return nullptr;
  if (type == '+' || type == '-') return line;
  const std::int64_t number = ParseInteger(line).value_or(0);
  if (type == ':') return number;
  if (type == '$' || type == '=') {
    const std::string_view text = bytes.substr(0, number);
    bytes.remove_prefix(number + 2);
    return text.substr(type == '=' ? sizeof "txt:" - 1 : 0);
  }

  FOOTFALL_CHECK(type == '%' || type == '*');
  Json all = type == '%' ? Json::object() : Json::array();
  for (std::int64_t i = 0; i < number; ++i) {
    if (type == '%') {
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
