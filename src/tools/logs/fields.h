// The fields that an import wants, and where a file has them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"

namespace footfall::importer {

// A *slot* is a place in a Record. These are looked for in every file, under their usual names. The
// fields that flags name get the slots after them.
struct Slot {
  enum : std::size_t {
    kPeer,
    kForwardedFor,
    kTime,
    kDate,     // For a time that is only a time of day.
    kRequest,  // GET /a?b HTTP/1.1
    kMethod,
    kUrl,
    kQuery,
    kStatus,
    kAgent,
    kReferer,
    kHost,
    kCookies,
  };
};

// "Client IP", "client_ip" and "clientIp" are all "clientip".
void AppendPlainName(std::string& out, std::string_view name);
std::string PlainName(std::string_view name);

// Whether a field of this name holds client addresses.
bool NamesAnAddress(std::string_view name);

// Whether a time without an offset is in UTC, going by its field's name and the peer's.
bool NamesImplyUtc(std::string_view time, std::string_view peer);

// A few untrusted names, for a message.
std::string ListNames(std::span<const std::string_view> names);

class Schema {
 public:
  // A file must have a field for one of `slots`.
  struct Need {
    std::string flag;
    std::string what;  // Such as "client address".
    std::vector<std::size_t> slots;
  };

  struct Name {
    std::string text;
    std::string plain;
  };

  // With the slots of Slot.
  static const Schema& Usual();

  // Returns the slot of a field with any of these names, of which the first is the best.
  std::size_t Add(const std::vector<std::string>& names);
  void Require(Need need) { needs_.push_back(std::move(need)); }

  std::size_t size() const { return names_.size(); }
  const std::vector<Name>& names(std::size_t slot) const { return names_[slot]; }
  bool Needs(std::size_t slot) const;

  // `found` has the slots that a file can fill. Fails with kNotFound, and offers `header`.
  absl::Status Check(const std::vector<bool>& found,
                     std::span<const std::string_view> header) const;

 private:
  std::vector<std::vector<Name>> names_;
  std::vector<Need> needs_;
};

// What one line says, slot by slot. It refers to the line and to its parser.
class Record {
 public:
  explicit Record(const Schema& schema) : values_(schema.size()) {}

  void Clear() { values_.assign(values_.size(), {}); }
  void Set(std::size_t slot, std::string_view name, std::string_view text);

  // From UTC, as in -0800, if the file gives one for all its times.
  void set_offset(std::string_view offset) { offset_ = offset; }
  std::string_view offset() const { return offset_; }

  bool has(std::size_t slot) const { return !values_[slot].name.empty(); }
  // Both are empty if the line lacks the field.
  std::string_view name(std::size_t slot) const { return values_[slot].name; }
  std::string_view operator[](std::size_t slot) const { return values_[slot].text; }

 private:
  struct Value {
    std::string_view name;
    std::string_view text;
  };

  std::vector<Value> values_;
  std::string_view offset_;
};

// Where the fields are in the rows of a table.
class Columns {
 public:
  // Names match whatever their case, spaces and punctuation, unless one matches exactly. Fails
  // with kNotFound if a field that is needed is missing.
  static absl::StatusOr<Columns> Find(std::span<const std::string_view> header,
                                      const Schema& schema);

  // The row lacks the values past its end, and those with no data().
  void Fill(std::span<const std::string_view> row, Record& record) const;

  // Whether the row has names where values should be.
  bool IsHeader(std::span<const std::string_view> row) const;

 private:
  struct Column {
    std::size_t slot;
    std::size_t index;
    std::string name;
  };

  std::vector<Column> columns_;  // The best for a slot comes first.
};

}  // namespace footfall::importer
