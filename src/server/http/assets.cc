#include "server/http/assets.h"

#include <string>
#include <utility>

namespace footfall::http {
namespace {

using namespace std::string_view_literals;

constexpr std::pair<std::string_view, std::string_view> kAssets[] = {
#include "assets.inc"
};

std::string_view TypeOfAsset(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<Response> FindAsset(std::string_view name) {
  for (const auto& [known, bytes] : kAssets) {
    if (known == name) return Response{.type = TypeOfAsset(name), .body = std::string{bytes}};
  }
  return std::nullopt;
}

}  // namespace footfall::http
