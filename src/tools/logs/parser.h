// The formats. A parser is given a file's lines in order, and picks out their fields.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "tools/logs/fields.h"
#include "tools/logs/log_format.h"
#include "tools/logs/scan_options.h"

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

  // Fills `record`, which comes empty.
  virtual absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) = 0;

  // Asked after kUnfinished. True if `line` shows that the quote was a stray one, and that the
  // parser has given up that record.
  virtual bool AbandonsRecordAt(std::string_view /*line*/) { return false; }

  // Fails if the whole file lacked a field.
  virtual absl::Status Finish() const { return absl::OkStatus(); }

  virtual std::string_view format_name() const = 0;
  // Whether a line may leave out a field that has no value.
  virtual bool omits_fields() const { return false; }
  // Whether the format says that times without an offset are in UTC.
  virtual bool writes_utc() const { return false; }
};

// The schema and the options must outlive a parser.

// For Format::kCommon, kAlb or kS3, or for --log-format. It fails on a field that those lack.
absl::StatusOr<std::unique_ptr<Parser>> MakeTextLogParser(Format format, const Schema& schema);
absl::StatusOr<std::unique_ptr<Parser>> MakeTextLogParser(std::span<const FormatPiece> format,
                                                          const Schema& schema);
// One of those three, or kAny.
Format TextLogFormatOf(std::string_view line);

std::unique_ptr<Parser> MakeW3cParser(const ScanOptions& options, const Schema& schema);
bool IsW3cHeader(std::string_view line);

std::unique_ptr<Parser> MakeJsonParser(const Schema& schema);

// Without --columns, its first line must be the header.
absl::StatusOr<std::unique_ptr<Parser>> MakeCsvParser(const ScanOptions& options,
                                                      const Schema& schema, char delimiter);

}  // namespace footfall::importer
