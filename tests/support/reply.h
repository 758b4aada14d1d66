// A decoded reply, so that tests read like a client: EXPECT_EQ(Run("PFCOUNT uv"), Integer(2)).
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace footfall::test {

struct Reply {
  char type = '_';  // RESP's type byte. RESP2's null string is '_' too.
  std::string text;
  std::vector<Reply> elements;  // Those of a map as key, value, key, value.

  bool operator==(const Reply&) const = default;

  // These abort on another type.
  std::int64_t integer() const;
  std::vector<std::string> strings() const;
};

std::ostream& operator<<(std::ostream& out, const Reply& reply);

Reply Ok();
Reply Simple(std::string_view text);
Reply Err(std::string_view text);
Reply Integer(std::int64_t value);
Reply Bulk(std::string_view bytes);
Reply Null();
Reply Array(std::vector<Reply> elements);

// Consumes one reply from the front of `bytes`. Consumes nothing if it is incomplete.
std::optional<Reply> TakeReply(std::string_view& bytes);

using Words = std::vector<std::string>;

// A command in redis-cli's quoting.
Words Split(std::string_view line);

// The value of `name` in the text of INFO, or "" if there is none.
std::string InfoField(const Reply& info, std::string_view name);

}  // namespace footfall::test
