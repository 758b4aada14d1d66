// A partition's index of its dated keys: for each prefix, which days and roll-ups have a key. It is
// built from the keys and kept current by the gate, and so is never stored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "base/keyed_hash.h"
#include "base/run_map.h"
#include "data/calendar/span.h"
#include "data/keyspace/key.h"
#include "data/keyspace/table.h"

namespace footfall::keyspace {

// The longest name of a series. A prefix may also have ":pv" at its end.
inline constexpr std::size_t kMaxSeriesNameBytes = 1024;
inline constexpr std::size_t kMaxPrefixBytes = kMaxSeriesNameBytes + sizeof ":pv" - 1;

// A span has a key in each spelling whose bit is set. Only a day has two spellings.
constexpr RunMap::Value KeyBit(calendar::Spelling spelling) {
  return spelling == calendar::Spelling::kCompact ? 1 : 2;
}
// The same, for a key that holds a sketch.
constexpr RunMap::Value SketchBit(calendar::Spelling spelling) {
  return KeyBit(spelling) == 1 ? 4 : 8;
}
inline constexpr RunMap::Value kSketchBits = 4 | 8;

// The keys that share a prefix, such as uv:{home}. One allocation: these fields, then the name.
class Prefix {
 public:
  struct Deleter {
    void operator()(Prefix* prefix) const;
  };
  using Owner = std::unique_ptr<Prefix, Deleter>;

  std::string_view name() const { return {reinterpret_cast<const char*>(this + 1), name_size_}; }
  // By Span::number.
  const RunMap& keys() const { return keys_; }
  // A prefix with a sketch is a series. The others are views, or an application's own strings.
  bool has_sketch() const;

  // None of its days' sketches has more registers set, or none of its roll-ups'. It never falls.
  std::size_t MostRegistersInDay() const { return std::size_t{1} << day_bits_; }
  std::size_t MostRegistersInRollUp() const { return std::size_t{1} << roll_up_bits_; }

  // Names the present state of those of its keys that are in a cache (KeyHandle::NoteCached). It
  // is 0 after any of them has changed, until a reader gives it a new number.
  std::uint32_t cache_version = 0;

 private:
  friend class Directory;
  template <typename Node>
  friend class HashTable;

  static Owner Create(const Key& name);
  std::size_t allocated_bytes() const;

  std::uint32_t hash_ = 0;
  Prefix* next_in_bucket_ = nullptr;
  RunMap keys_;
  std::uint32_t name_size_ = 0;
  std::uint8_t day_bits_ = 0;
  std::uint8_t roll_up_bits_ = 0;
};

class Directory {
 public:
  enum class Content { kNoKey, kSketch, kOther };

  explicit Directory(const KeyedHash& hash) : hash_(hash) {}

  const HashTable<Prefix>& table() const { return table_; }
  std::size_t allocated_bytes() const { return prefix_bytes_ + table_.allocated_bytes(); }

  // Null if no key has that prefix.
  Prefix* Find(std::string_view prefix) const { return table_.Find(KeyOf(prefix)); }

  // Notes what the key of that name now holds.
  void Note(const calendar::SplitName& name, Content content, std::size_t most_registers);

 private:
  Key KeyOf(std::string_view prefix) const {
    return {prefix, static_cast<std::uint32_t>(hash_(prefix))};
  }

  const KeyedHash& hash_;
  HashTable<Prefix> table_;
  std::size_t prefix_bytes_ = 0;
};

}  // namespace footfall::keyspace
