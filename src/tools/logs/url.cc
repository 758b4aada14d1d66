#include "tools/logs/url.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

// Up to eight letters as one number, whatever their case.
constexpr std::uint64_t PackEnding(std::string_view ending) {
  std::uint64_t packed = 0;
  for (const char c : ending) packed = packed << 8 | static_cast<unsigned char>(ToLower(c));
  return ending.size() <= sizeof packed ? packed : 0;
}

constexpr auto kAssetEndings = [] {
  constexpr std::string_view kEndings[] = {
      "css",  "js",  "mjs",  "map", "wasm", "png", "jpg",  "jpeg", "gif",   "webp",
      "avif", "svg", "svgz", "ico", "bmp",  "cur", "apng", "woff", "woff2", "ttf",
      "otf",  "eot", "swf",  "m4s", "vtt",  "tif", "tiff", "jxl",  "heic"};
  std::array<std::uint64_t, std::size(kEndings)> packed{};
  std::ranges::transform(kEndings, packed.begin(), PackEnding);
  return packed;
}();

}  // namespace

Url Url::Split(std::string_view text) {
  Url url;
  text = text.substr(0, text.find('#'));
  url.path = TakeUntil(text, '?');
  url.query = text;
  if (url.path.starts_with('/')) return url;
  const std::size_t scheme = url.path.find("://");
  if (scheme != std::string_view::npos) url.path.remove_prefix(scheme + 3);
  const std::string_view host = url.path.substr(0, url.path.find('/'));
  // With no scheme, it may as well be a page's name.
  if (scheme == std::string_view::npos && (host == url.path || host.find('.') == host.npos)) {
    return url;
  }
  url.host = host;
  url.path = host == url.path ? "/" : url.path.substr(host.size());
  return url;
}

std::string_view PlainHost(std::string_view host, std::string& space) {
  host.remove_prefix(host.find('@') + 1);
  host = host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0));
  TakeWord(host, "www.");
  if (host.ends_with('.')) host.remove_suffix(1);
  space = host;
  for (char& c : space) c = ToLower(c);
  return space;
}

std::string_view FindParameter(std::string_view list, char separator, std::string_view name) {
  while (!list.empty()) {
    std::string_view pair = Trim(TakeUntil(list, separator));
    if (!Take(pair, '+')) TakeWord(pair, "%20");  // A space, as IIS and CloudFront write it.
    if (TakeUntil(pair, '=') == name) return pair;
  }
  return {};
}

std::string_view PercentDecoded(std::string_view text, std::string& space) {
  if (text.find_first_of("%+") == std::string_view::npos) return text;
  space.clear();
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    const std::optional<unsigned> byte = c == '%' ? TakeHex(text, 2) : std::nullopt;
    space += byte ? static_cast<char>(*byte) : c == '+' ? ' ' : c;
  }
  return space;
}

std::string_view EndingOf(std::string_view path) {
  std::size_t start = path.size();
  while (start > 0 && path[start - 1] != '.' && path[start - 1] != '/') --start;
  return start > 0 && path[start - 1] == '.' ? path.substr(start) : "";
}

bool IsAsset(std::string_view path) {
  constexpr std::string_view kNames[] = {"/robots.txt",        "/ads.txt",         "/app-ads.txt",
                                         "/humans.txt",        "/llms.txt",        "/manifest.json",
                                         "/browserconfig.xml", "/crossdomain.xml", ".webmanifest"};
  if (path.starts_with("/.well-known/")) return true;
  const std::string_view ending = EndingOf(path.substr(0, path.find(';')));  // Java's ;jsessionid.
  if (ending.empty()) return false;
  return std::ranges::count(kAssetEndings, PackEnding(ending)) > 0 ||
         std::ranges::any_of(kNames, [&](auto name) { return path.ends_with(name); }) ||
         ((ending == "xml" || ending == "gz") && path.find("sitemap") != std::string_view::npos);
}

}  // namespace footfall::importer
