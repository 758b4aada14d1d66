// What the forms share that keep sorted items after a header, in one allocation. A form never
// shrinks, so the bytes that it uses tell how many it has.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

// Four steps to each power of two, like the size classes of modern allocators. It is a table
// because each change of a form asks three times. No form passes 8 KiB.
inline std::size_t SizeClassOf(std::size_t bytes) {
  static constexpr std::size_t kLeastStep = 16;
  static constexpr auto kClasses = [] {
    std::array<std::uint16_t, 8192 / kLeastStep + 1> classes{};
    for (std::size_t i = 0; i < classes.size(); ++i) {
      const std::size_t step = std::max(kLeastStep, std::bit_floor(i * kLeastStep) / 4);
      classes[i] = static_cast<std::uint16_t>((i * kLeastStep + step - 1) / step * step);
    }
    return classes;
  }();
  return kClasses[(bytes + kLeastStep - 1) / kLeastStep];
}

// A form's items are cut into blocks by index. This has where each starts, and where the last ends.
template <std::size_t kBlockCount>
struct BlockStarts : std::array<std::uint16_t, kBlockCount + 1> {
  // For a form with an item for each of these, of which there must be some. The binary searches
  // take their steps together, and with no branch on an index.
  void Assign(const RegisterList& sorted) {
    std::array<std::size_t, kBlockCount> starts{};
    const auto step = [&](std::size_t probe, std::size_t stride) {
#pragma GCC unroll 16
      for (std::size_t block = 1; block < kBlockCount; ++block) {
        const bool is_before =
            sorted[starts[block] + probe].index < block * kRegisterCount / kBlockCount;
        starts[block] += is_before ? stride : 0;
      }
    };
    for (std::size_t length = sorted.size(); length > 1; length -= length / 2)
      step(length / 2, length / 2);
    step(0, 1);
    for (std::size_t block = 1; block < kBlockCount; ++block)
      (*this)[block] = static_cast<std::uint16_t>(starts[block]);
    this->back() = static_cast<std::uint16_t>(sorted.size());
  }

  // Always as many steps, so that the compiler makes a vector addition of them.
  void AddItemTo(std::size_t block) {
    const auto first = static_cast<std::int16_t>(block);
    for (std::int16_t each = 0; each < std::int16_t{kBlockCount}; ++each) {
      (*this)[each + 1] = static_cast<std::uint16_t>((*this)[each + 1] + (each >= first ? 1 : 0));
    }
  }
};

// `Form` has used_bytes(). Those bytes must depend on its registers alone, and have no padding.
template <typename Form>
class GrowingForm {
 public:
  // The allocation is longer than the class, so the global sized delete would be told a wrong size.
  static void operator delete(void* memory) { ::operator delete(memory); }

  std::size_t allocated_bytes() const { return SizeClassOf(used()); }
  bool full() const { return used() == allocated_bytes(); }

  // For a form with an item for each register, and with size(), kMaxSize and kRankLimit.
  bool CanSet(Slot slot, Register r) const {
    return r.rank <= Form::kRankLimit && (slot.rank != 0 || form().size() < Form::kMaxSize);
  }
  static bool TakesItem(Slot slot, Register /*r*/) { return slot.rank == 0; }

  std::unique_ptr<Form> Clone() const { return CopyInto(used()); }
  // A copy in the next size of allocation, which must be given another item at once.
  std::unique_ptr<Form> Grown() const { return CopyInto(used() + 1); }

  bool IsSameAs(const Form& other) const {
    return used() == other.used_bytes() && std::memcmp(bytes(), other.bytes(), used()) == 0;
  }

 protected:
  static std::unique_ptr<Form> Allocate(std::size_t bytes) {
    return std::unique_ptr<Form>(new (Room{bytes}) Form);
  }

  // What follows the header.
  template <typename Item = std::uint8_t>
  Item* tail() {
    return reinterpret_cast<Item*>(static_cast<Form*>(this) + 1);
  }
  template <typename Item = std::uint8_t>
  const Item* tail() const {
    return reinterpret_cast<const Item*>(&form() + 1);
  }

 private:
  struct Room {
    std::size_t bytes;
  };
  static void* operator new(std::size_t /*header_bytes*/, Room room) {
    return ::operator new(SizeClassOf(room.bytes));
  }

  const Form& form() const { return *static_cast<const Form*>(this); }
  std::size_t used() const { return form().used_bytes(); }
  const void* bytes() const { return this; }

  std::unique_ptr<Form> CopyInto(std::size_t bytes) const {
    std::unique_ptr<Form> copy = Allocate(bytes);
    std::memcpy(static_cast<void*>(copy.get()), this, used());
    return copy;
  }
};

}  // namespace footfall::hll
