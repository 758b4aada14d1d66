#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sketch/rows/bookmark.h"

namespace footfall::importer {

// Follows one file's lines of one day, by their hashes, and finds which bookmark they are those of.
// A file is known by its lines alone, so it may be renamed, compressed or piped.
class LineMatcher {
 public:
  // It refers to the list, to which more may be added, and whose bookmarks may move on.
  explicit LineMatcher(const std::vector<rows::Bookmark>& known) : known_(&known) {}

  // Whether that line begins another known file, which `cat` has joined to this one.
  bool IsStartOfAnother(std::uint64_t line) const;
  // True if the lines so far turn out to be all those of a bookmark, which is then the base.
  bool Add(std::uint64_t line, bool has_line_ending);
  // Makes that the base, which must be of the lines so far.
  void SetBase(std::size_t index) {
    base_ = index;
    base_lines_ = own_.lines;
  }

  std::optional<std::size_t> base() const { return base_; }
  std::uint64_t base_lines() const { return base_lines_; }
  // A bookmark that the lines so far may be the start of. They are not new until there is none.
  std::optional<std::size_t> longer() const {
    return candidates_.empty() ? std::nullopt : std::optional(candidates_.front());
  }
  // It has only the fields that stand for all the lines.
  const rows::Bookmark& bookmark() const { return own_; }

 private:
  const std::vector<rows::Bookmark>* known_;
  std::vector<std::size_t> candidates_;
  std::optional<std::size_t> base_;
  std::uint64_t base_lines_ = 0;
  rows::Bookmark own_;
};

}  // namespace footfall::importer
