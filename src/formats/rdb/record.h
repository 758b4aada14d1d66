#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace footfall::rdb {

// A key that holds a string. It owns no bytes.
struct Record {
  std::uint32_t database = 0;
  std::string_view key;
  std::string_view value;
  std::optional<std::int64_t> deadline_ms;  // Since the Unix epoch; it may have passed.

  bool operator==(const Record&) const = default;
};

}  // namespace footfall::rdb
