#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/io/stream.h"
#include "formats/rdb/encoder.h"
#include "formats/rdb/record.h"

namespace footfall::rdb {

// Writes an RDB file of version 9. It buffers, so the sink's failure may show only in a later call;
// from then on every call returns it.
class Writer {
 public:
  // With `compress`, strings are compressed where that pays.
  Writer(io::Sink& sink, bool compress);

  // A field about the file, which readers ignore unless they know its name.
  absl::Status WriteAux(std::string_view name, std::string_view value);

  // Databases may come in any order, and more than once.
  absl::Status Write(const Record& record);

  // Must be the last call. Without it the file is incomplete, and no reader accepts it.
  absl::Status Finish();

 private:
  Encoder out_;
  std::optional<std::uint32_t> database_;
};

}  // namespace footfall::rdb
