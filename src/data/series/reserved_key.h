#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/short_text.h"
#include "data/keyspace/database.h"

namespace footfall::series {

inline keyspace::Place ReservedPlaceIn(int shard) {
  return {.shard = static_cast<std::uint8_t>(shard), .is_reserved = true};
}

// Its parts. See keyspace::kDetailKeyPrefix.
inline std::array<std::string_view, 6> NameOfDetail(std::string_view kind,
                                                    const fmt::format_int& number,
                                                    std::string_view series) {
  return {keyspace::kDetailKeyPrefix, kind, ":", {number.data(), number.size()}, ":", series};
}

// A reserved key with its name, which the handle refers to. The database must be seen as stored.
struct ReservedKey {
  ReservedKey(const keyspace::Database& database, std::span<const std::string_view> parts_of_name,
              int shard)
      : name(Join(parts_of_name, name_bytes)), key(database.Open(name, ReservedPlaceIn(shard))) {}
  ReservedKey(const keyspace::Database& database,
              std::initializer_list<std::string_view> parts_of_name, int shard)
      : ReservedKey(database, std::span(parts_of_name), shard) {}
  ReservedKey(const ReservedKey&) = delete;

  std::string_view bytes() { return key.exists() ? key.value().View(scratch) : ""; }

  // These log what they do, and do nothing if it is missing.
  void Remove(const keyspace::Database& database) {
    if (!key.exists()) return;
    key.Remove();
    database.Log({"DEL", name});
  }
  void MoveTo(const keyspace::Database& database, ReservedKey& other) {
    if (!key.exists()) return;
    const std::int64_t deadline_ms = key.deadline_ms();
    other.key.Set(key.Remove(), deadline_ms);
    database.Log({"RENAME", name, other.name});
  }

  // Every visit with details names some of these, so the usual name needs no allocation.
  using NameBytes = fmt::basic_memory_buffer<char, 128>;
  static std::string_view Join(std::span<const std::string_view> parts, NameBytes& out) {
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    out.resize(size);
    char* next = out.data();
#pragma GCC unroll 6
    for (const std::string_view part : parts) next = CopyShort(part, next);
    return {out.data(), out.size()};
  }

  NameBytes name_bytes;
  const std::string_view name;
  keyspace::KeyHandle key;
  std::string scratch;
};

// What the keys of a series' details are found by. Unlike a Series, it needs no policy.
struct DetailsOf {
  bool may_exist() const { return database.partition(shard).detail_count() > 0; }
  bool may_have_intervals() const { return database.partition(shard).interval_count() > 0; }
  bool may_have_fine() const { return database.partition(shard).fine_count() > 0; }

  ReservedKey Open(std::string_view kind, std::int64_t number) const {
    return {database, NameOfDetail(kind, fmt::format_int(number), series), shard};
  }

  keyspace::Database database;  // As stored.
  std::string_view series;
  int shard;
};

}  // namespace footfall::series
