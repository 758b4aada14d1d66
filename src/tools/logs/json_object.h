// JSON as servers write it. nginx fills a template, and so writes \xHH, bytes that are not UTF-8,
// bare words and missing values, for any of which a JSON library refuses the whole line.
#pragma once

#include <string>
#include <string_view>

namespace footfall::importer {

class JsonVisitor {
 public:
  virtual ~JsonVisitor() = default;

  // `path` is the keys with dots between them. A string comes without its quotes but with its
  // escapes, and null is empty. Of a list, only the first element is visited.
  virtual void Value(std::string_view path, std::string_view text, bool is_string) = 0;
  virtual void Object(std::string_view /*path*/) {}
};

// False unless `text` is one whole object. `path` is space to work in.
bool WalkJsonObject(std::string_view text, std::string& path, JsonVisitor& visitor);

// An escape that is not known stays as it is.
void AppendUnescapedJson(std::string& out, std::string_view text);

}  // namespace footfall::importer
