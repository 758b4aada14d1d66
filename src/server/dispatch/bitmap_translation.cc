#include "server/dispatch/bitmap_translation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"

namespace footfall::dispatch {
namespace {

using Wide = __int128;  // Holds the sum of any field and any step.

// Good until the key changes.
std::string_view BitmapAt(const keyspace::Database& database, std::string_view name,
                          std::string& scratch) {
  const keyspace::KeyHandle key = database.Open(database.keyspace().MakeKey(name));
  return key.exists() ? key.value().View(scratch) : "";
}

// An integer in a bitmap, with its highest bit first.
struct BitField {
  // A type is "i" or "u" and a width. An offset is in bits, or in widths after "#".
  static std::optional<BitField> Parse(std::string_view type, std::string_view offset) {
    constexpr std::int64_t kMostOffset = std::int64_t{1} << 48;
    if (type.empty()) return std::nullopt;
    const bool is_signed = ToLower(type[0]) == 'i';
    const std::int64_t width = ParseInteger(type.substr(1)).value_or(0);
    const bool is_in_widths = offset.starts_with('#');
    const std::int64_t number = ParseInteger(offset.substr(is_in_widths ? 1 : 0)).value_or(-1);
    if (width < 1 || width > 64 || number < 0 || number > kMostOffset) return std::nullopt;
    return BitField{is_signed, static_cast<int>(width),
                    static_cast<std::size_t>(is_in_widths ? number * width : number)};
  }

  Wide lowest() const { return is_signed ? -(Wide{1} << (width - 1)) : 0; }
  Wide highest() const { return lowest() + (Wide{1} << width) - 1; }

  // Its own bytes are those that have any of its bits.
  std::size_t first_byte() const { return offset / 8; }
  std::string OwnBytes(std::string_view bitmap) const {
    const std::size_t size = (offset % 8 + width + 7) / 8;
    std::string bytes{bitmap.substr(std::min(first_byte(), bitmap.size()), size)};
    bytes.resize(size);
    return bytes;
  }

  Wide Read(std::string_view own_bytes) const {
    Wide value = 0;
    for (std::size_t at = offset % 8; at < offset % 8 + width; ++at)
      value = value * 2 + (static_cast<std::uint8_t>(own_bytes[at / 8]) >> (7 - at % 8) & 1);
    return value > highest() ? value - (Wide{1} << width) : value;
  }

  // A value that does not fit wraps round.
  void Write(Wide value, std::string& own_bytes) const {
    for (std::size_t at = offset % 8 + width; at-- > offset % 8; value >>= 1) {
      const int mask = 0x80 >> at % 8;
      char& byte = own_bytes[at / 8];
      byte = static_cast<char>((value & 1) != 0 ? byte | mask : byte & ~mask);
    }
  }

  bool is_signed;
  int width;
  std::size_t offset;
};

// `step` is SET or INCRBY, and its three arguments.
absl::Status ChangeBitField(std::string_view key, resp::Arguments step, std::string_view overflow,
                            const keyspace::Database& database, RunCommand run) {
  const std::optional<BitField> field = BitField::Parse(step[1], step[2]);
  const std::optional<std::int64_t> number = ParseInteger(step[3]);
  if (!field || !number) return Error("a change to the bitmap {} has wrong arguments", Quoted(key));

  std::string scratch;
  std::string bytes = field->OwnBytes(BitmapAt(database, key, scratch));
  Wide value = *number;
  if (EqualsIgnoringCase(step[0], "incrby")) {
    value += field->Read(bytes);
  } else if (!field->is_signed) {
    value = static_cast<std::uint64_t>(*number);
  }
  const Wide nearest = std::clamp(value, field->lowest(), field->highest());
  if (value == nearest || !EqualsIgnoringCase(overflow, "fail"))
    field->Write(EqualsIgnoringCase(overflow, "sat") ? nearest : value, bytes);
  // Even a step that fails makes the string long enough for its field.
  return run({{"SETRANGE", key, std::to_string(field->first_byte()), bytes}});
}

// The bytes at one offset of BITOP's sources.
struct BitColumn {
  void AddLater(unsigned byte) {
    twice |= (first | later) & byte;
    later |= byte;
    all &= byte;
    odd ^= byte;
  }

  // Each has the bits that are set in:
  unsigned first;        // the first source,
  unsigned later = 0;    // any other,
  unsigned all = first;  // every source,
  unsigned odd = first;  // an odd number of them,
  unsigned twice = 0;    // and at least two.
};

struct BitOperation {
  std::string_view name;
  unsigned (*result)(const BitColumn&);
};

constexpr BitOperation kBitOperations[] = {
    {"and", [](const BitColumn& bits) { return bits.all; }},
    {"or", [](const BitColumn& bits) { return bits.first | bits.later; }},
    {"xor", [](const BitColumn& bits) { return bits.odd; }},
    {"not", [](const BitColumn& bits) { return ~bits.first; }},
    {"diff", [](const BitColumn& bits) { return bits.first & ~bits.later; }},
    {"diff1", [](const BitColumn& bits) { return ~bits.first & bits.later; }},
    {"andor", [](const BitColumn& bits) { return bits.first & bits.later; }},
    {"one", [](const BitColumn& bits) { return bits.odd & ~bits.twice; }},
};

}  // namespace

absl::Status TranslateSetBit(resp::Arguments args, const keyspace::Database& database,
                             RunCommand run) {
  return ChangeBitField(args[1], {{"SET", "u1", args[2], args[3]}}, "wrap", database, run);
}

absl::Status TranslateBitField(resp::Arguments args, const keyspace::Database& database,
                               RunCommand run) {
  std::string_view overflow = "wrap";
  for (resp::Arguments rest = args.subspan(2); !rest.empty();) {
    const std::string action = ToLower(rest[0]);
    if (action == "overflow" && rest.size() >= 2) {
      overflow = rest[1];
      rest = rest.subspan(2);
    } else if (action == "get" && rest.size() >= 3) {
      rest = rest.subspan(3);
    } else if ((action == "set" || action == "incrby") && rest.size() >= 4) {
      FOOTFALL_RETURN_IF_ERROR(ChangeBitField(args[1], rest, overflow, database, run));
      rest = rest.subspan(4);
    } else {
      return Error("BITFIELD has wrong arguments from {}", Quoted(rest[0]));
    }
  }
  return absl::OkStatus();
}

absl::Status TranslateBitOp(resp::Arguments args, const keyspace::Database& database,
                            RunCommand run) {
  const std::string name = ToLower(args[1]);
  const auto* operation = std::ranges::find(kBitOperations, name, &BitOperation::name);
  if (operation == std::end(kBitOperations)) return Error("BITOP has no {}", Quoted(args[1]));

  const resp::Arguments keys = args.subspan(3);
  std::vector<std::string> scratch(keys.size());
  std::vector<std::string_view> sources;
  std::size_t size = 0;
  for (std::size_t i = 0; i < keys.size(); ++i)
    size = std::max(size, sources.emplace_back(BitmapAt(database, keys[i], scratch[i])).size());
  if (size == 0) return run({{"DEL", args[2]}});

  std::string result(size, '\0');
  for (std::size_t at = 0; at < size; ++at) {
    const auto byte_of = [&](std::string_view source) -> unsigned {
      return at < source.size() ? static_cast<std::uint8_t>(source[at]) : 0;
    };
    BitColumn column{.first = byte_of(sources.front())};
    for (const std::string_view source : std::span(sources).subspan(1))
      column.AddLater(byte_of(source));
    result[at] = static_cast<char>(operation->result(column));
  }
  return run({{"SET", args[2], result}});
}

}  // namespace footfall::dispatch
