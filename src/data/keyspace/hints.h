// Where one thread last saw each of its recent keys, so that a pipeline's keys can be fetched from
// memory together and before their locks are taken. A look-up is a chain of cache misses (bucket,
// entry, sketch, register), and a hint starts them all at once. A stale hint only wastes a
// prefetch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/prefetch.h"
#include "data/keyspace/entry.h"
#include "data/keyspace/key.h"
#include "data/keyspace/key_handle.h"
#include "sketch/fine/sketch.h"
#include "sketch/hll/addresses.h"
#include "sketch/hll/register.h"

namespace footfall::keyspace {

class Hints {
 public:
  // Needs the key's shard.
  void Note(const Key& key, const KeyHandle& handle) {
    // Buckets move only as keys come and go, so a thread soon meets a key that it does not know.
    if (!handle.exists() || hints_[key.hash % kCount].hash != key.hash)
      tables_[TableOf(key)] = handle.partition_.table().addresses();
    if (handle.exists()) NoteEntry(key, *handle.entry_);
  }

  // The steps of a prefetch. Take each for all the keys before the next, as it reads what the last
  // one fetched.

  void PrefetchHintAndBucket(const Key& key) const {
    Prefetch(AddressOf(&hints_[key.hash % kCount]));
    tables_[TableOf(key)].PrefetchBucket(key.hash);
  }

  // False if the key has no hint.
  bool PrefetchKey(const Key& key, std::span<const hll::Register> registers) const {
    const Hint& hint = hints_[key.hash % kCount];
    if (hint.hash != key.hash) return false;
    PrefetchEntry(hint.entry, key);
    hint.sketch.PrefetchHeader();
    hint.sketch.PrefetchRegisters(registers);
    return true;
  }

  // For a key with no hint, these follow the pointers, and need its shard.
  static void PrefetchFirstEntry(const Table& table, const Key& key) {
    PrefetchEntry(AddressOf(table.FirstInBucket(key.hash)), key);
  }
  static void PrefetchValue(const Table& table, const Key& key) {
    const Entry* entry = table.Find(key);
    const hll::Sketch* sketch = entry != nullptr ? entry->value().sketch() : nullptr;
    if (sketch != nullptr) sketch->registers().PrefetchHeader();
  }

 private:
  static constexpr std::size_t kCount = 8192;

  static int TableOf(const Key& key) {
    return key.shard() + (key.place.is_reserved ? kShardCount : 0);
  }

  static void PrefetchEntry(std::uintptr_t entry, const Key& key) {
    Prefetch(entry);
    Prefetch(entry + kCacheLineBytes);
    Prefetch(entry + sizeof(Entry) + key.name.size() - 1);
  }

  void NoteEntry(const Key& key, const Entry& entry) {
    Hint& hint = hints_[key.hash % kCount];
    const hll::Sketch* sketch = entry.value().sketch();
    hint.entry = AddressOf(&entry);
    hint.sketch = sketch != nullptr ? sketch->registers().addresses() : hll::Addresses();
    if (const fine::Sketch* fine = entry.value().fine()) hint.sketch = fine->addresses();
    hint.hash = key.hash;
  }

  struct alignas(32) Hint {
    std::uintptr_t entry = 0;
    [[no_unique_address]] hll::Addresses sketch;
    std::uint32_t hash = 0;
  };
  static_assert(sizeof(Hint) == 32);

  std::array<Table::Addresses, std::size_t{2} * kShardCount> tables_;
  std::vector<Hint> hints_{kCount};
};

}  // namespace footfall::keyspace
