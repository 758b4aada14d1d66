#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace footfall::http {

// A GET or a HEAD, decoded.
struct Request {
  // The first with that name.
  std::string_view Parameter(std::string_view name, std::string_view fallback = "") const;
  std::vector<std::string_view> Parameters(std::string_view name) const;

  std::string path;
  std::vector<std::pair<std::string, std::string>> parameters;
  std::optional<std::string> host;
  std::optional<std::string> authorization;
  std::string peer_address;
  bool is_local = true;
  bool is_tls = false;
  const std::atomic<bool>* cancelled = nullptr;
};

struct Response {
  int status = 200;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body;
  std::map<std::string, std::string> headers;
};

// Every byte but letters, digits and "-._~:" as %XX, for a parameter's value.
std::string PercentEncoded(std::string_view bytes);

}  // namespace footfall::http
