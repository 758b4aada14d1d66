// Redis's snapshot format, RDB.
//
// A file is a 9-byte header, a series of items, the opcode kEnd and, from version 5, the CRC-64 of
// all that. An item starts with one byte: an Opcode, or the type of a value that follows its key.
// Items are made of little-endian integers of fixed size, and of lengths and strings:
//
//   00xxxxxx             a length of 6 bits
//   01xxxxxx, 1 byte     a length of 14 bits, big-endian
//   0x80, 4 bytes        a length of 32 bits, big-endian
//   0x81, 8 bytes        a length of 64 bits, big-endian
//
//   a length, bytes      a plain string
//   0xC0, 0xC1 or 0xC2   a string that spells the signed integer in the next 1, 2 or 4 bytes
//   0xC3                 a compressed string: its length, the original's length, and LZF data
#pragma once

#include <cstddef>
#include <cstdint>

namespace footfall::rdb {

inline constexpr int kWrittenVersion = 9;  // Every current Redis and Valkey loads it.
inline constexpr int kFirstVersionWithChecksum = 5;
inline constexpr int kFirstValkeyVersion = 80;

// Any version is tried, since a new one adds types and opcodes and leaves strings as they are.
struct Version {
  int number = 0;
  // Valkey's versions branch off Redis's 11, and give other meanings to later types and opcodes.
  bool is_valkey = false;

  // Whether it may have types and opcodes that other_types.cc lacks.
  bool IsNew() const { return number > (is_valkey ? kFirstValkeyVersion : 14); }
};

inline constexpr std::size_t kChecksumBytes = 8;
inline constexpr std::uint64_t kNoChecksum = 0;  // From a server that is set not to compute one.

inline constexpr std::uint8_t kStringType = 0;

// The items that describe the file or the next key. The rest are in other_types.cc.
enum Opcode : std::uint8_t {
  kSlotImport = 0xF3,       // Valkey's: a name, and a count of pairs of lengths, which are slots.
  kSlotSizes = 0xF4,        // Three lengths: a hash slot, its keys, and those with a deadline.
  kIdleTime = 0xF8,         // A length, for eviction.
  kFrequency = 0xF9,        // A byte, for eviction.
  kAux = 0xFA,              // Two strings: a name and a value.
  kDatabaseSizes = 0xFB,    // Two lengths: the keys, and those with a deadline.
  kDeadlineMillis = 0xFC,   // 8 bytes.
  kDeadlineSeconds = 0xFD,  // 4 bytes.
  kSelectDatabase = 0xFE,   // A length.
  kEnd = 0xFF,
};

// The first byte of a length or a string.
enum Prefix : std::uint8_t {
  kLength14 = 0x40,
  kLength32 = 0x80,
  kLength64 = 0x81,
  kInteger8 = 0xC0,
  kInteger16 = 0xC1,
  kInteger32 = 0xC2,
  kCompressed = 0xC3,
};

}  // namespace footfall::rdb
