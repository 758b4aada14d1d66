// Tells a file's format from its first lines.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "tools/import/fields.h"
#include "tools/import/parser.h"

namespace footfall::importer {

enum class Format { kAny, kCommon, kW3c, kJson, kCsv, kTsv };

// The value of --format.
absl::StatusOr<Format> ParseFormat(std::string_view name);

struct Detected {
  std::unique_ptr<Parser> parser;
  std::size_t title_lines = 0;  // Those above the header, which the parser is not to be given.
};

// The first line that fits a format decides. A table's header is the first row that has the wanted
// fields. With no such line, the error is the likeliest reason.
absl::StatusOr<Detected> Detect(std::span<const std::string> lines, Format format,
                                const FieldNames& names);

}  // namespace footfall::importer
