// Which of a line's fields are the visitor and the time.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace footfall::importer {

// The names that --visitor and --time gave. Without any, the usual names are looked for.
struct FieldNames {
  std::vector<std::string> visitor;
  std::vector<std::string> time;
};

// Best first. Where there is a "date" beside the "time", the two are read together.
std::span<const std::string_view> UsualAddressNames();
std::span<const std::string_view> UsualTimeNames();

// Whether a field of this name holds client addresses.
bool NamesAnAddress(std::string_view name);

// Whether a time without an offset is in UTC, going by the names of all the fields and of its own.
bool NamesImplyUtc(std::span<const std::string_view> header, std::string_view time);

// A few untrusted names, for a message.
std::string ListNames(std::span<const std::string_view> names);

// What one line says.
class Record {
 public:
  void Clear();
  void AddToVisitor(std::string_view value, bool is_address);
  void AddToTime(std::string_view value);

  // False if each of its fields was empty, or a word for that such as "-".
  bool has_visitor() const { return has_visitor_; }
  // What is wrong with the visitor, as the end of a sentence. Empty if nothing is.
  std::string_view visitor_fault() const { return visitor_fault_; }
  // The fields, with "|" between them.
  std::string_view visitor() const { return std::string_view{visitor_}.substr(1); }
  std::string_view time() const { return time_; }

 private:
  std::string visitor_;  // With a "|" before each field.
  std::string time_;
  bool has_visitor_ = false;
  std::string_view visitor_fault_;
};

// Where the fields are in the rows of a table.
class Columns {
 public:
  // Names match whatever their case, spaces and punctuation, unless one matches exactly. Fails
  // with kNotFound if a field is missing.
  static absl::StatusOr<Columns> Find(std::span<const std::string_view> header,
                                      const FieldNames& names);

  // Fails if the row ends before a field.
  absl::Status Fill(std::span<const std::string_view> row, Record& record) const;

  // Whether the row has the name of the time's column where a time should be.
  bool IsHeader(std::span<const std::string_view> row) const;

  bool InVisitor(std::size_t index) const;
  bool in_utc() const { return in_utc_; }
  std::size_t last_index() const { return last_.index; }
  FieldNames names() const;

 private:
  struct Column {
    std::size_t index = 0;
    std::string name;
    bool is_address = false;
  };

  std::vector<Column> visitor_;
  std::vector<Column> time_;
  Column last_;
  bool in_utc_ = false;
};

}  // namespace footfall::importer
