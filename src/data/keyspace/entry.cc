#include "data/keyspace/entry.h"

#include <malloc.h>

#include <new>
#include <utility>

namespace footfall::keyspace {

void Entry::Deleter::operator()(Entry* entry) const {
  entry->~Entry();
  ::operator delete(entry);
}

Entry::Owner Entry::Create(const Key& key, Value value, std::int64_t deadline_ms) {
  auto* memory = static_cast<char*>(::operator new(sizeof(Entry) + key.name.size()));
  key.name.copy(memory + sizeof(Entry), key.name.size());
  return Owner(new (memory) Entry(key, std::move(value), deadline_ms));
}

Entry::Entry(const Key& key, Value value, std::int64_t deadline_ms)
    : deadline_ms_(deadline_ms),
      value_(std::move(value)),
      hash_(key.hash),
      name_size_(static_cast<std::uint32_t>(key.name.size())) {}

std::size_t Entry::allocated_bytes() const {
  return malloc_usable_size(const_cast<Entry*>(this)) + value_.allocated_bytes();
}

}  // namespace footfall::keyspace
