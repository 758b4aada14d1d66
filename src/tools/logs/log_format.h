// A log's layout, in the notation of nginx's log_format or of Apache's LogFormat.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace footfall::importer {

// A variable, under its name in nginx, and the text that follows it. The first of a format has only
// the text.
struct FormatPiece {
  std::string name;
  std::string text;
  std::size_t spaces = 0;     // That its value always has.
  bool ends_in_args = false;  // As $uri$is_args$args does, where nginx writes "-" for no query.
};

// Accepts a whole directive as it is in the server's configuration, or only its format.
absl::StatusOr<std::vector<FormatPiece>> ParseLogFormat(std::string_view pasted);

class LogFormat {
 public:
  // Adds the names of its fields to `header`, which several formats may share.
  LogFormat(std::span<const FormatPiece> pieces, std::vector<std::string>& header);

  // If the start of `line` fits, consumes it and puts its values at their names' places in `row`.
  // Each value is the shortest that lets the rest fit.
  bool Match(std::string_view& line, std::span<std::string_view> row) const;

 private:
  // What a value must look like. Only kText and kTime run on past the text that follows them.
  enum class Shape { kText, kTime, kWord, kStatus, kClient, kAddress };

  struct Step {
    std::size_t index;  // In the row.
    Shape shape;
    bool is_quoted;
    bool may_be_cut;  // Its closing quote may be missing at the end of the line.
    bool ends_in_args;
    std::size_t spaces;
    std::string next;
  };

  // What one call of Match may spend, since a line can be made to fit in very many ways.
  struct Attempt {
    std::span<std::string_view> row;
    int tries_left = 2000;
    std::string_view rest;
  };

  static Shape ShapeOf(std::string_view name);
  static bool Fits(const Step& step, std::string_view value);
  static std::size_t FindEnd(const Step& step, std::string_view text, std::size_t from);
  bool MatchFrom(std::size_t first, std::string_view text, Attempt& attempt) const;

  std::string start_;
  std::vector<Step> steps_;
};

}  // namespace footfall::importer
