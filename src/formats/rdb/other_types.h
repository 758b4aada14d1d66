// The data that an RDB file can hold besides strings. We know just enough to name it and to find
// where it ends.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/rdb/decoder.h"
#include "formats/rdb/format.h"

namespace footfall::rdb {

struct OtherType {
  std::uint8_t code;
  std::string_view name;
  void (*skip)(Decoder&);  // Passes over the value. Null if its end cannot be found.
  bool has_key = true;     // Whether a key comes between the code and the value.
};

// What the item that starts with `code` is in a file of this version, or null if we do not know.
const OtherType* FindOtherType(std::uint8_t code, Version version);

}  // namespace footfall::rdb
