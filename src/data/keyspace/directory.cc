#include "data/keyspace/directory.h"

#include <malloc.h>

#include <algorithm>
#include <bit>
#include <new>

namespace footfall::keyspace {

void Prefix::Deleter::operator()(Prefix* prefix) const {
  prefix->~Prefix();
  ::operator delete(prefix);
}

Prefix::Owner Prefix::Create(const Key& name) {
  auto* memory = static_cast<char*>(::operator new(sizeof(Prefix) + name.name.size()));
  name.name.copy(memory + sizeof(Prefix), name.name.size());
  Owner prefix(new (memory) Prefix());
  prefix->hash_ = name.hash;
  prefix->name_size_ = static_cast<std::uint32_t>(name.name.size());
  return prefix;
}

bool Prefix::has_sketch() const {
  return std::ranges::any_of(keys_.runs(),
                             [](const RunMap::Run& run) { return (run.value & kSketchBits) != 0; });
}

std::size_t Prefix::allocated_bytes() const {
  return malloc_usable_size(const_cast<Prefix*>(this)) + keys_.allocated_bytes();
}

void Directory::Note(const calendar::SplitName& name, Content content, std::size_t most_registers) {
  const Key key = KeyOf(name.prefix);
  Prefix* prefix = table_.Find(key);
  if (prefix == nullptr) {
    prefix = &table_.Insert(Prefix::Create(key));
  } else {
    prefix_bytes_ -= prefix->allocated_bytes();
  }

  std::uint8_t& size_bits = name.span.is_day() ? prefix->day_bits_ : prefix->roll_up_bits_;
  size_bits = std::max(size_bits, static_cast<std::uint8_t>(std::bit_width(most_registers)));
  const unsigned both = KeyBit(name.spelling) | SketchBit(name.spelling);
  unsigned bits = content == Content::kSketch ? both : KeyBit(name.spelling);
  if (content == Content::kNoKey) bits = 0;
  const int number = name.span.number();
  prefix->keys_.Update(number, number, [&](unsigned old) { return (old & ~both) | bits; });

  if (prefix->keys_.empty()) {
    table_.Extract(*prefix);
  } else {
    prefix_bytes_ += prefix->allocated_bytes();
  }
}

}  // namespace footfall::keyspace
