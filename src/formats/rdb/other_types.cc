#include "formats/rdb/other_types.h"

#include <algorithm>
#include <span>

namespace footfall::rdb {
namespace {

// Layouts are put together from these pieces, each of which passes over one field.
using Field = void (*)(Decoder&);

void String(Decoder& in) { in.SkipString(); }
void Length(Decoder& in) { in.SkipLengths(1); }

template <int Size>
void Bytes(Decoder& in) {
  in.Skip(Size);
}

template <Field... Fields>
void Sequence(Decoder& in) {
  (Fields(in), ...);
}

// A count, and then the fields that many times.
template <Field... Fields>
void Repeated(Decoder& in) {
  for (std::uint64_t left = in.Length(); left > 0 && in.ok(); --left) Sequence<Fields...>(in);
}

// A field that a layout gained in a later revision.
template <bool Present, Field Body>
void If(Decoder& in) {
  if constexpr (Present) Body(in);
}

constexpr Field kTime = Bytes<8>;
constexpr Field kDouble = Bytes<8>;

// A size byte and digits. The three highest sizes stand alone, for NaN and the infinities.
void DoubleAsText(Decoder& in) {
  if (const std::uint8_t size = in.Byte(); size < 253) in.Skip(size);
}

constexpr Field kStreamId = Sequence<Length, Length>;
constexpr Field kRawStreamId = Bytes<16>;

template <int Revision>
void ConsumerGroup(Decoder& in) {
  Sequence<String, kStreamId>(in);            // Its name, and the last entry delivered.
  If<Revision >= 2, Length>(in);              // The number of entries read.
  Repeated<kRawStreamId, kTime, Length>(in);  // Pending entries, with their deliveries.
  // Consumers: a name, when last seen, when last active, and pending entries.
  Repeated<String, kTime, If<Revision >= 3, kTime>, Repeated<kRawStreamId>>(in);
  If<Revision >= 5, Repeated<kRawStreamId>>(in);  // Entries that were handed back.
}

template <int Revision>
void Stream(Decoder& in) {
  Repeated<String, String>(in);     // Blocks of entries, each after its first id.
  Sequence<Length, kStreamId>(in);  // The number of entries, and the last id.
  if (Revision >= 2) {
    Sequence<kStreamId, kStreamId, Length>(in);  // The first id, the last deleted, entries added.
  }
  Repeated<ConsumerGroup<Revision>>(in);
  if (Revision >= 4) {
    // For idempotent adds: two limits, each producer's recent messages, and two counters.
    Sequence<Length, Length, Repeated<String, Repeated<String, kStreamId>>, Length, Length>(in);
  }
}

// A tag, and then the field at that position in `choices`. Returns the tag.
std::uint64_t Tagged(Decoder& in, std::span<const Field> choices) {
  const std::uint64_t start = in.offset();
  const std::uint64_t tag = in.Length();
  if (tag < choices.size()) {
    choices[tag](in);
  } else {
    in.Damaged(start, fmt::format("no field has the tag {}", tag));
  }
  return tag;
}

void ArrayElement(Decoder& in) {
  static constexpr Field kChoices[] = {String, Bytes<8>, kDouble, String};
  Length(in);  // Its index.
  Tagged(in, kChoices);
}

void Array(Decoder& in) {
  static constexpr Field kOptionalCursor[] = {Sequence<>, Length};
  std::uint64_t left = in.Length();
  Tagged(in, kOptionalCursor);
  for (; left > 0 && in.ok(); --left) ArrayElement(in);
}

// What a module saved: signed and unsigned integers, floats, doubles and strings, up to the tag 0.
void ModuleFields(Decoder& in) {
  static constexpr Field kChoices[] = {Sequence<>, Length, Length, Bytes<4>, kDouble, String};
  while (Tagged(in, kChoices) != 0) {
  }
}

constexpr Field kModuleIdAndFields = Sequence<Length, ModuleFields>;

// A type whose layout is one string keeps its elements packed in that string.
constexpr OtherType kSharedTypes[] = {
    {1, "list", Repeated<String>},
    {2, "set", Repeated<String>},
    {3, "sorted set", Repeated<String, DoubleAsText>},
    {4, "hash", Repeated<String, String>},
    {5, "sorted set", Repeated<String, kDouble>},
    {6, "pre-release module value", nullptr},
    {7, "module value", kModuleIdAndFields},
    {9, "hash", String},
    {10, "list", String},
    {11, "set", String},
    {12, "sorted set", String},
    {13, "hash", String},
    {14, "list", Repeated<String>},
    {15, "stream", Stream<1>},
    {16, "hash", String},
    {17, "sorted set", String},
    {18, "list", Repeated<Length, String>},
    {19, "stream", Stream<2>},
    {20, "set", String},
    {21, "stream", Stream<3>},
    {.code = 0xF5, .name = "function library", .skip = String, .has_key = false},
    {.code = 0xF6, .name = "pre-release function library", .skip = nullptr, .has_key = false},
    {.code = 0xF7, .name = "module data", .skip = kModuleIdAndFields, .has_key = false},
};

// The hashes from here on have deadlines on their fields.
constexpr OtherType kRedisTypes[] = {
    {22, "hash", Repeated<Length, String, String>},
    {23, "hash", String},
    {24, "hash", Sequence<kTime, Repeated<Length, String, String>>},
    {25, "hash", Sequence<kTime, String>},
    {26, "stream", Stream<4>},
    {27, "stream", Stream<5>},
    {28, "array", Array},
    {.code = 0xF3,
     .name = "key metadata",
     .skip = Repeated<Bytes<4>, ModuleFields>,
     .has_key = false},
};

constexpr OtherType kValkeyTypes[] = {
    {22, "hash", Repeated<String, String, kTime>},
    // In a snapshot alone, passing over this would present a part of a slot's keys as the whole.
    {.code = kSlotImport, .name = "unfinished slot import", .skip = nullptr, .has_key = false},
};

const OtherType* FindIn(std::span<const OtherType> types, std::uint8_t code) {
  const auto found = std::ranges::find(types, code, &OtherType::code);
  return found == types.end() ? nullptr : &*found;
}

}  // namespace

const OtherType* FindOtherType(std::uint8_t code, Version version) {
  if (const OtherType* shared = FindIn(kSharedTypes, code)) return shared;
  return version.is_valkey ? FindIn(kValkeyTypes, code) : FindIn(kRedisTypes, code);
}

}  // namespace footfall::rdb
