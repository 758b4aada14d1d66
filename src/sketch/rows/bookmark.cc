#include "sketch/rows/bookmark.h"

#include "sketch/rows/bytes.h"

namespace footfall::rows {
namespace {

// Calls `visit(number, width)` for each, in the order of their bytes.
template <typename Mark, typename Visitor>
void ForEachNumber(Mark& mark, Visitor visit) {
  visit(mark.day, 4);
  visit(mark.first_line, 8);
  visit(mark.ordinal, 2);
  visit(mark.choices, 8);
  visit(mark.lines, 6);
  visit(mark.lines_before, 6);
  visit(mark.views, 6);
  visit(mark.digest, 8);
  visit(mark.ends_open, 1);
}

}  // namespace

std::optional<Bookmark> Bookmark::Take(std::string_view& bytes) {
  Cursor in(bytes);
  if (in.TakeNumber(1) != kTag) return std::nullopt;
  Bookmark mark;
  ForEachNumber(mark, [&]<typename Number>(Number& number, std::size_t width) {
    number = static_cast<Number>(in.TakeNumber(width));
  });
  for (std::vector<std::uint32_t>* hashes : {&mark.checkpoints, &mark.sample}) {
    hashes->resize(in.TakeNumber(1));
    for (std::uint32_t& hash : *hashes) hash = static_cast<std::uint32_t>(in.TakeNumber(4));
  }
  if (!in.ok() || mark.lines <= mark.lines_before) return std::nullopt;
  bytes = in.rest();
  return mark;
}

std::string Bookmark::Encode() const {
  std::string out(1, kTag);
  ForEachNumber(*this,
                [&](std::uint64_t number, std::size_t width) { AppendNumber(out, number, width); });
  for (const std::vector<std::uint32_t>* hashes : {&checkpoints, &sample}) {
    AppendNumber(out, hashes->size(), 1);
    for (const std::uint32_t hash : *hashes) AppendNumber(out, hash, 4);
  }
  return out;
}

void Bookmarks::Add(const Bookmark& bookmark) {
  Add(bookmark.id(), {bookmark.lines, bookmark.Encode()});
}

void Bookmarks::Add(const Bookmarks& other) {
  for (const auto& [id, stored] : other.by_id_) Add(id, stored);
}

void Bookmarks::Add(const Bookmarks& other, std::uint32_t day) {
  for (auto at = other.by_id_.lower_bound({day, 0, 0});
       at != other.by_id_.end() && std::get<0>(at->first) == day; ++at) {
    Add(at->first, at->second);
  }
}

void Bookmarks::Add(const Bookmark::Id& id, const Stored& stored) {
  Stored& own = by_id_[id];
  if (own.lines >= stored.lines) return;
  size_bytes_ += stored.bytes.size() - own.bytes.size();
  own = stored;
}

std::vector<Bookmark> Bookmarks::List() const {
  std::vector<Bookmark> list;
  const std::string bytes = Encode();
  for (std::string_view rest = bytes; const auto each = Bookmark::Take(rest);)
    list.push_back(*each);
  return list;
}

std::string Bookmarks::Encode() const {
  std::string bytes;
  for (const auto& [id, stored] : by_id_) bytes += stored.bytes;
  return bytes;
}

}  // namespace footfall::rows
