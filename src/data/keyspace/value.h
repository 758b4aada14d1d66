#pragma once

#include <malloc.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <absl/container/inlined_vector.h>

#include "base/numbers.h"
#include "base/status.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/hll/sketch.h"

namespace footfall::fine {
class Sketch;
}  // namespace footfall::fine

namespace footfall::rows {
class Table;
}  // namespace footfall::rows

namespace footfall::keyspace {

// To clients every value is a string. In memory it is a counter or a sketch whenever that form
// gives back exactly the same bytes. Only a reserved key can be held as rows or as a fine
// sketch.
class Value {
 public:
  explicit Value(std::int64_t integer) : form_(integer) {}
  explicit Value(hll::Sketch sketch) : form_(std::move(sketch)) {}
  static Value FromBytes(std::string_view bytes);
  static Value RowsFromBytes(std::string_view bytes);
  explicit Value(fine::Sketch sketch);

  // The value as a string. `View` fills `scratch` if the bytes have to be produced.
  std::size_t size() const;
  void CopyTo(std::span<char> out) const;
  std::string_view View(std::string& scratch) const;

  // Overwrites from `offset`, padding with zeros if that lies past the end.
  void Write(std::size_t offset, std::string_view bytes);

  // Null unless the value is held as a counter.
  const std::int64_t* integer() const { return std::get_if<std::int64_t>(&form_); }
  std::int64_t* integer() { return std::get_if<std::int64_t>(&form_); }
  // Empty unless the string spells an integer.
  std::optional<std::int64_t> ToInteger() const {
    if (integer() != nullptr) return *integer();
    // APPEND and SETRANGE can leave digits held as bytes.
    const auto* bytes = std::get_if<Bytes>(&form_);
    return bytes == nullptr ? std::nullopt : ParseInteger({bytes->data(), bytes->size()});
  }

  // Null unless the value is held as a sketch. Other bytes may still be one: see DecodeSketch.
  const hll::Sketch* sketch() const { return std::get_if<hll::Sketch>(&form_); }
  hll::Sketch* sketch() { return std::get_if<hll::Sketch>(&form_); }

  // Null unless the value is held as rows. Their bytes change as they are packed, but not what they
  // mean.
  const rows::Table* rows() const { return Unbox<rows::Table>(); }
  rows::Table* rows() { return Unbox<rows::Table>(); }

  // The same, for a fine sketch.
  const fine::Sketch* fine() const { return Unbox<fine::Sketch>(); }
  fine::Sketch* fine() { return Unbox<fine::Sketch>(); }

  // No more of its sketch's registers are set. It reads none of them.
  std::size_t MostRegistersSet() const {
    if (sketch() != nullptr) return sketch()->registers().MostSet();
    return encoding() == hll::Encoding::kNone ? 0 : hll::kRegisterCount;
  }

  // What the string's header says, in constant time.
  hll::Encoding encoding() const {
    if (sketch() != nullptr) return hll::EncodingOf(*sketch());
    const auto* bytes = std::get_if<Bytes>(&form_);
    return bytes == nullptr ? hll::Encoding::kNone
                            : hll::EncodingOf({bytes->data(), bytes->size()});
  }

  // Validates the string in full, with hll::Decode's errors.
  absl::StatusOr<hll::Sketch> DecodeSketch() const;

  // The sketch's count, which is also stored in its header. Nothing else changes.
  absl::StatusOr<std::uint64_t> RefreshCount();

  std::size_t allocated_bytes() const {
    if (sketch() != nullptr) return sketch()->allocated_bytes();
    const auto* bytes = std::get_if<Bytes>(&form_);
    if (bytes == nullptr) return integer() != nullptr ? 0 : BytesInBox();
    if (bytes->capacity() <= kInlineBytes) return 0;
    return malloc_usable_size(const_cast<char*>(bytes->data()));
  }

 private:
  static constexpr std::size_t kInlineBytes = 16;
  using Bytes = absl::InlinedVector<char, kInlineBytes>;

  // Owns its content, and copies that when it is copied.
  template <typename Content>
  struct Box {
    explicit Box(Content* content_in) : content(content_in) {}
    Box(const Box& other);
    Box(Box&& other) noexcept : content(std::exchange(other.content, nullptr)) {}
    Box& operator=(Box other) noexcept {
      std::swap(content, other.content);
      return *this;
    }
    ~Box();

    Content* content;
  };

  explicit Value(Bytes bytes) : form_(std::move(bytes)) {}
  explicit Value(Box<rows::Table> box) : form_(std::move(box)) {}
  template <typename Content>
  Content* Unbox() const {
    const auto* box = std::get_if<Box<Content>>(&form_);
    return box == nullptr ? nullptr : box->content;
  }
  std::size_t BytesInBox() const;

  // Lets an Entry use the padding behind the variant's index.
  [[no_unique_address]] std::variant<std::int64_t, hll::Sketch, Bytes, Box<rows::Table>,
                                     Box<fine::Sketch>>
      form_;
};

}  // namespace footfall::keyspace
