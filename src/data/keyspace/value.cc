#include "data/keyspace/value.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/numbers.h"
#include "sketch/fine/sketch.h"
#include "sketch/rows/table.h"

namespace footfall::keyspace {

Value Value::FromBytes(std::string_view bytes) {
  if (const std::optional<std::int64_t> integer = ParseInteger(bytes)) return Value(*integer);
  if (std::optional<hll::Sketch> sketch = hll::DecodeExact(bytes)) return Value(*std::move(sketch));
  return Value(Bytes(bytes.begin(), bytes.end()));
}

template <typename Content>
Value::Box<Content>::Box(const Box& other) : content(new Content(*other.content)) {}

template <typename Content>
Value::Box<Content>::~Box() {
  delete content;
}

template struct Value::Box<rows::Table>;
template struct Value::Box<fine::Sketch>;

Value Value::RowsFromBytes(std::string_view bytes) {
  Box box(new rows::Table());
  box.content->Append(bytes);
  return Value(std::move(box));
}

Value::Value(fine::Sketch sketch) : form_(Box(new fine::Sketch(std::move(sketch)))) {}

std::size_t Value::BytesInBox() const {
  if (fine() != nullptr) return fine()->allocated_bytes();
  return rows() != nullptr ? rows()->allocated_bytes() : 0;
}

std::size_t Value::size() const {
  if (rows() != nullptr) return rows()->size_bytes();
  if (fine() != nullptr) return fine()->size_bytes();
  if (const auto* bytes = std::get_if<Bytes>(&form_)) return bytes->size();
  if (sketch() != nullptr) return hll::EncodedSize(*sketch());
  return fmt::format_int(std::get<std::int64_t>(form_)).size();
}

void Value::CopyTo(std::span<char> out) const {
  if (const auto* bytes = std::get_if<Bytes>(&form_)) {
    std::ranges::copy(*bytes, out.begin());
  } else if (sketch() != nullptr) {
    hll::EncodeTo(*sketch(), out);
  } else if (rows() != nullptr) {
    rows()->CopyTo(out);
  } else if (fine() != nullptr) {
    fine()->CopyTo(out);
  } else {
    std::copy_n(fmt::format_int(std::get<std::int64_t>(form_)).data(), out.size(), out.begin());
  }
}

std::string_view Value::View(std::string& scratch) const {
  if (const auto* bytes = std::get_if<Bytes>(&form_)) return {bytes->data(), bytes->size()};
  scratch.resize(size());
  CopyTo(scratch);
  return scratch;
}

void Value::Write(std::size_t offset, std::string_view bytes) {
  if (rows() != nullptr && offset == size()) {
    rows()->Append(bytes);
    return;
  }
  if (fine() != nullptr && offset == size()) {
    fine()->Append(bytes);
    return;
  }
  if (!std::holds_alternative<Bytes>(form_)) {
    Bytes spelled_out(size());
    CopyTo(spelled_out);
    form_ = std::move(spelled_out);
  }
  auto& content = std::get<Bytes>(form_);
  content.resize(std::max(content.size(), offset + bytes.size()));
  std::ranges::copy(bytes, content.begin() + offset);
}

absl::StatusOr<hll::Sketch> Value::DecodeSketch() const {
  std::string scratch;
  return hll::Decode(View(scratch));
}

absl::StatusOr<std::uint64_t> Value::RefreshCount() {
  if (sketch() != nullptr) return sketch()->Count();
  absl::StatusOr<hll::Sketch> decoded = DecodeSketch();
  if (!decoded.ok()) return decoded.status();
  const std::uint64_t count = decoded->Count();
  hll::StoreCachedCount(std::get<Bytes>(form_), count);
  return count;
}

}  // namespace footfall::keyspace
