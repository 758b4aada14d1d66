#pragma once

#include <string>
#include <string_view>

namespace footfall::importer {

// Turns a JSON array of objects, or objects that span lines, into one object a line. It tells them
// from the file's first characters, and passes any other text on as it is.
class JsonDocumentSplitter {
 public:
  // A piece may end anywhere. The result lasts until the next call.
  std::string_view Feed(std::string_view piece);
  // What it has held back.
  std::string_view Finish() const { return kind_ == Kind::kUnknown ? start_ : std::string_view(); }

  // Whether the text so far ends inside an array.
  bool is_open() const { return in_array_; }

 private:
  enum class Kind { kUnknown, kDocument, kOther };

  static Kind KindOf(std::string_view start);
  void Take(char c);

  Kind kind_ = Kind::kUnknown;
  std::string start_;  // Held while the kind is unknown.
  std::string lines_;
  std::size_t depth_ = 0;  // Of objects.
  bool in_array_ = false;
  bool in_string_ = false;
  bool after_backslash_ = false;
};

}  // namespace footfall::importer
