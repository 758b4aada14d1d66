#include "support/reply.h"

#include <ostream>
#include <utility>

#include "base/check.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"

namespace footfall::test {
namespace {

bool IsAggregate(char type) {
  return std::string_view("*%~>").find(type) != std::string_view::npos;
}

std::optional<Reply> TakeEvenIfIncomplete(std::string_view& bytes) {
  const std::size_t line_end = bytes.find("\r\n");
  if (line_end == std::string_view::npos) return std::nullopt;
  Reply reply{bytes[0], std::string(bytes.substr(1, line_end - 1))};
  bytes.remove_prefix(line_end + 2);
  if (reply.type != '$' && reply.type != '=' && !IsAggregate(reply.type)) return reply;

  const std::int64_t size = ParseInteger(reply.text).value();
  if (size < 0) return reply.type == '$' ? Null() : reply;
  if (!IsAggregate(reply.type)) {
    if (std::cmp_less(bytes.size(), size + 2)) return std::nullopt;
    FOOTFALL_CHECK(bytes.substr(size, 2) == "\r\n");
    reply.text = bytes.substr(0, size);
    bytes.remove_prefix(size + 2);
    return reply;
  }
  reply.text.clear();
  for (std::int64_t i = 0; i < (reply.type == '%' ? 2 * size : size); ++i) {
    std::optional<Reply> element = TakeEvenIfIncomplete(bytes);
    if (!element) return std::nullopt;
    reply.elements.push_back(*std::move(element));
  }
  return reply;
}

}  // namespace

std::int64_t Reply::integer() const {
  FOOTFALL_CHECK(type == ':');
  return ParseInteger(text).value();
}

std::vector<std::string> Reply::strings() const {
  FOOTFALL_CHECK(IsAggregate(type));
  std::vector<std::string> texts;
  texts.reserve(elements.size());
  for (const Reply& element : elements) texts.push_back(element.text);
  return texts;
}

std::ostream& operator<<(std::ostream& out, const Reply& reply) {
  out << reply.type;
  if (!IsAggregate(reply.type) || !reply.text.empty()) return out << Quoted(reply.text, 300);
  out << '[';
  for (const Reply& element : reply.elements) out << ' ' << element;
  return out << " ]";
}

Reply Ok() { return Simple("OK"); }
Reply Simple(std::string_view text) { return {'+', std::string(text)}; }
Reply Err(std::string_view text) { return {'-', std::string(text)}; }
Reply Integer(std::int64_t value) { return {':', std::to_string(value)}; }
Reply Bulk(std::string_view bytes) { return {'$', std::string(bytes)}; }
Reply Null() { return {}; }
Reply Array(std::vector<Reply> elements) { return {'*', "", std::move(elements)}; }

std::optional<Reply> TakeReply(std::string_view& bytes) {
  std::string_view rest = bytes;
  std::optional<Reply> reply = TakeEvenIfIncomplete(rest);
  if (reply) bytes = rest;
  return reply;
}

Words Split(std::string_view line) { return SplitWords(line).value(); }

std::string InfoField(const Reply& info, std::string_view name) {
  const std::string label = std::string("\n").append(name).append(":");
  const std::size_t found = info.text.find(label);
  if (found == std::string::npos) return "";
  const std::size_t begin = found + label.size();
  return info.text.substr(begin, info.text.find('\r', begin) - begin);
}

}  // namespace footfall::test
