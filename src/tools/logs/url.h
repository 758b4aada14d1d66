// The parts of a URL or of a request's target, as logs have them.
#pragma once

#include <string>
#include <string_view>

namespace footfall::importer {

// It refers to the text that it was read from.
struct Url {
  // Accepts /a?b, https://host/a?b and host/a?b.
  static Url Split(std::string_view text);

  std::string_view host;  // As it was written, with its port.
  std::string_view path;
  std::string_view query;
};

// The host in lower case, without a port or "www.". The result is in `space`.
std::string_view PlainHost(std::string_view host, std::string& space);

// The value of `name` in a query, whose separator is '&', or in cookies, whose separator is ';'.
std::string_view FindParameter(std::string_view list, char separator, std::string_view name);

// With %HH and + decoded. The result is `text` or is in `space`.
std::string_view PercentDecoded(std::string_view text, std::string& space);

// What follows the last dot of the path's last segment.
std::string_view EndingOf(std::string_view path);

// Whether a browser or a robot fetches this path by itself, as it does a style or robots.txt.
bool IsAsset(std::string_view path);

}  // namespace footfall::importer
