#include "resp/writer.h"

#include <algorithm>
#include <charconv>

namespace footfall::resp {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr std::size_t kMaxDigits = 20;

// Ends the line that fills `room` up to `end`, and returns the line's size.
std::size_t EndLine(std::span<char> room, char* end) {
  return std::ranges::copy(kLineEnd, end).out - room.data();
}

}  // namespace

void Writer::Verbatim(std::string_view text) {
  if (!resp3()) return Bulk(text);
  constexpr std::string_view kFormat = "txt:";
  const std::span<char> content = Framed('=', kFormat.size() + text.size());
  std::ranges::copy(text, std::ranges::copy(kFormat, content.begin()).out);
}

void Writer::Map(std::size_t pairs) {
  if (!resp3()) return Array(2 * pairs);
  Header('%', static_cast<std::int64_t>(pairs));
}

void Writer::Line(char type, std::string_view text) {
  const std::span<char> room = buffer_.Room(1 + text.size() + kLineEnd.size());
  room[0] = type;
  // Errors quote the client's bytes, and a line break among them would start a second reply.
  const auto is_line_break = [](char c) { return c == '\r' || c == '\n'; };
  buffer_.Commit(
      EndLine(room, std::ranges::replace_copy_if(text, &room[1], is_line_break, ' ').out));
}

void Writer::Header(char type, std::int64_t number) {
  const std::span<char> room = buffer_.Room(1 + kMaxDigits + kLineEnd.size());
  room[0] = type;
  buffer_.Commit(EndLine(room, std::to_chars(&room[1], &room[1 + kMaxDigits], number).ptr));
}

std::span<char> Writer::Framed(char type, std::size_t size) {
  Header(type, static_cast<std::int64_t>(size));
  const std::span<char> room = buffer_.Room(size + kLineEnd.size());
  buffer_.Commit(EndLine(room, &room[size]));
  return room.first(size);
}

}  // namespace footfall::resp
