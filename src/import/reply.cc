#include "import/reply.h"

#include <algorithm>
#include <utility>

#include "base/numbers.h"
#include "import/words.h"

namespace footfall::importer {
namespace {

class ReplyReader {
 public:
  explicit ReplyReader(io::Source& source) : source_(source) {}

  absl::StatusOr<Reply> Read(bool may_be_array) {
    const absl::StatusOr<std::string> line = ReadLine(0);
    if (!line.ok()) return line.status();
    std::string_view text = *line;
    if (Take(text, '+') || Take(text, ':')) return Reply{.text = std::string(text)};
    if (Take(text, '-')) return Reply{.is_error = true, .text = Printable(text)};

    const bool is_array = may_be_array && Take(text, '*');
    const auto size = is_array || Take(text, '$') ? ParseInteger(text) : std::nullopt;
    if (!size) return Error("{} is not a reply in Redis's protocol", Quoted(*line));
    if (is_array) return ReadElements(*size);
    if (*size < 0) return Reply{};
    absl::StatusOr<std::string> bulk = ReadLine(*size);
    if (!bulk.ok()) return bulk.status();
    return Reply{.text = *std::move(bulk)};
  }

 private:
  // An error's text goes to the terminal.
  static std::string Printable(std::string_view text) {
    std::string printable(text);
    std::ranges::replace_if(
        printable, [](unsigned char c) { return c < ' '; }, '?');
    return printable;
  }

  absl::StatusOr<Reply> ReadElements(std::int64_t count) {
    Reply array;
    for (std::int64_t i = 0; i < count; ++i) {
      absl::StatusOr<Reply> element = Read(/*may_be_array=*/false);
      if (!element.ok()) return element;
      array.elements.push_back(std::move(element->text));
    }
    return array;
  }

  // Up to the first CRLF after `min_bytes`. Replies are a few bytes long, so they need no buffer.
  absl::StatusOr<std::string> ReadLine(std::size_t min_bytes) {
    std::string line;
    while (line.size() < min_bytes + 2 || !line.ends_with("\r\n")) {
      if (allowance_bytes_-- == 0) return Error("the reply is over 64 KiB");
      char byte = 0;
      const absl::StatusOr<std::size_t> count = source_.Read({&byte, 1});
      if (!count.ok()) return count.status();
      if (*count == 0) return Error("the connection closed");
      line += byte;
    }
    line.resize(line.size() - 2);
    return line;
  }

  io::Source& source_;
  std::size_t allowance_bytes_ = 64 << 10;
};

}  // namespace

absl::StatusOr<Reply> ReadReply(io::Source& source) {
  return ReplyReader(source).Read(/*may_be_array=*/true);
}

}  // namespace footfall::importer
