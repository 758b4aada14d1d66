// The formats. A parser is given a file's lines in order, and picks out their fields.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "tools/import/fields.h"

namespace footfall::importer {

enum class Parsed {
  kRecord,
  kNothing,     // A blank line, a comment or a header.
  kUnfinished,  // A quoted value goes on in the next line.
};

// A failure with kInvalidArgument is one unreadable line. Any other ends the import.
inline absl::Status Fatal(const absl::Status& status) {
  return absl::FailedPreconditionError(status.message());
}

class Parser {
 public:
  virtual ~Parser() = default;

  // Adds to `record`, which comes empty.
  virtual absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) = 0;

  // Fails if the whole file lacked a field.
  virtual absl::Status Finish() const { return absl::OkStatus(); }

  virtual std::string_view format_name() const = 0;
  // The fields that it has been reading.
  virtual FieldNames field_names() const = 0;
  // Whether the file says that times without an offset are in UTC. Known after the first record.
  virtual bool writes_utc() const { return false; }
};

// Common and combined logs. It fails on a name that those do not have.
absl::StatusOr<std::unique_ptr<Parser>> MakeCommonLogParser(const FieldNames& names);
bool IsCommonLogLine(std::string_view line);

std::unique_ptr<Parser> MakeW3cParser(const FieldNames& names);
bool IsW3cHeader(std::string_view line);

std::unique_ptr<Parser> MakeJsonParser(const FieldNames& names);

// Its first line must be the header.
std::unique_ptr<Parser> MakeCsvParser(const FieldNames& names, char delimiter);

}  // namespace footfall::importer
