// What a series' keys cannot tell: which days went where. A day that is whole in its key, or that
// never had a visitor, is not in the ledger.
//
// It is stored as the byte 1, and then three varints for each run of spans that share a value:
//
//   how many Span::numbers lie between the run and the one before it, or before it and 0
//   how many it has, less one
//   for days      Parts::bits of the visitors, plus 256 times those of the views
//   for roll-ups  1 if the sketch is tracked, 2 if the counter is; 4 and 8 if they are known as
//   empty
#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "base/run_map.h"
#include "data/series/names.h"

namespace footfall::series {

// Some of one day's three roll-ups.
using RollUps = unsigned;
inline constexpr RollUps kNoRollUp = 0;
inline constexpr RollUps kItsWeek = 1;
inline constexpr RollUps kItsMonth = 2;
inline constexpr RollUps kItsAllTime = 4;
inline constexpr RollUps kEachRollUp[] = {kItsAllTime, kItsMonth, kItsWeek};

constexpr RollUps BitOf(Span roll_up) {
  if (!roll_up.unit) return kItsAllTime;
  return roll_up.unit == Unit::kWeek ? kItsWeek : kItsMonth;
}
constexpr Span RollUpOf(Day day, RollUps bit) {
  if (bit == kItsAllTime) return calendar::kAllTime;
  return {bit == kItsWeek ? Unit::kWeek : Unit::kMonth, day};
}

// The parts of a day's visitors, or of its views, that are not in its key. A part is what left the
// key at one time, or what one late event brought, and is known by the roll-ups that hold it. One
// that is in kNoRollUp is lost.
class Parts {
 public:
  constexpr explicit Parts(unsigned bits = 0) : bits_(bits) {}

  unsigned bits() const { return bits_; }
  bool empty() const { return bits_ == 0; }
  bool Has(RollUps holders) const { return (bits_ >> holders & 1) != 0; }
  Parts With(RollUps holders) const { return Parts(bits_ | 1U << holders); }
  Parts Without(RollUps holders) const { return Parts(bits_ & ~(1U << holders)); }

  // Calls `visit(RollUps holders)` for each part.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (unsigned rest = bits_; rest != 0; rest &= rest - 1)
      visit(static_cast<RollUps>(std::countr_zero(rest)));
  }

  // Those that hold any part.
  RollUps Holders() const;
  // Whether each part is in at least one of those.
  bool AreAllIn(RollUps roll_ups) const;

 private:
  unsigned bits_;  // Bit n is set if a part is held by exactly the RollUps n.
};

class Ledger {
 public:
  // Past this many runs, the oldest days count as lost together with the empty days between them.
  static constexpr std::size_t kMaxRuns = 512;

  // Accepts untrusted bytes. Empty if they are no ledger.
  static std::optional<Ledger> Decode(std::string_view bytes);
  std::string Encode() const;
  // For a series of which only that much is known.
  static Ledger LostUpTo(Day last);

  bool empty() const { return map_.empty(); }
  // By Span::number. A day's value is for PartsIn, and a roll-up's for IsEmpty.
  const RunMap& map() const { return map_; }
  static Parts PartsIn(RunMap::Value value, Measure measure) {
    return Parts(value >> ShiftOf(measure) & 0xff);
  }

  // Days.

  Parts PartsOf(Day day, Measure measure) const { return PartsIn(map_.At(day.number()), measure); }
  void ChangeParts(Days days, Measure measure, absl::FunctionRef<Parts(Parts)> change);
  void AddPart(Days days, Measure measure, RollUps holders);
  // The last of those days that has a part in one of those roll-ups.
  std::optional<Day> LastDayIn(RollUps roll_ups, Days days, Measure measure) const;
  bool HasPartIn(Span roll_up, Measure measure) const {
    return LastDayIn(BitOf(roll_up), roll_up.days(), measure).has_value();
  }
  // The last of those that has any part of its visitors outside its key.
  std::optional<Day> LastDay(Days days = calendar::kAllTime.days()) const;

  // Roll-ups. One that is *tracked* holds only what the days' parts say. Any other was *found*: an
  // application made it, and it is taken to hold each of its past days that has no key.

  bool IsTracked(Span roll_up, Measure measure) const {
    return (map_.At(roll_up.number()) & TrackedFlag(measure)) != 0;
  }
  void Track(Span roll_up, Measure measure);
  // A client may add to a tracked sketch too, and of which days those visitors are is not known.
  bool HasUndatedVisitors(Span roll_up) const {
    return (map_.At(roll_up.number()) & kUndatedFlag) != 0;
  }
  void NoteUndatedVisitors(Span roll_up) {
    map_.SetBits(roll_up.number(), roll_up.number(), kUndatedFlag);
  }
  // Parts may name a roll-up that has no key, if it is known that they are empty.
  static bool IsEmpty(RunMap::Value value, Measure measure) {
    return (value & EmptyFlag(measure)) != 0;
  }
  // Whether any of those roll-ups of the day is, and so the part that they hold.
  bool IsKnownAsEmpty(Day day, RollUps holders, Measure measure) const;
  void NoteEmpty(Span roll_up, Measure measure);

  // The server has made its key.
  void NoteCreated(Span roll_up, Measure measure);
  // Its key has expired or been evicted, so a part that it alone held is lost.
  void NoteLost(Span roll_up, Measure measure);
  // A user has deleted its key, and with it on purpose the visitors that it alone held.
  void NoteDeleted(Span roll_up, Measure measure);

  // Everything about the spans with those numbers.
  void Forget(int first_number, int last_number) { map_.Set(first_number, last_number, 0); }

 private:
  static constexpr RunMap::Value kUndatedFlag = 16;

  static constexpr int ShiftOf(Measure measure) { return measure == Measure::kVisitors ? 0 : 8; }
  static constexpr RunMap::Value TrackedFlag(Measure measure) {
    return measure == Measure::kVisitors ? 1 : 2;
  }
  static constexpr RunMap::Value EmptyFlag(Measure measure) {
    return measure == Measure::kVisitors ? 4 : 8;
  }

  void TakeFromParts(Span roll_up, Measure measure, bool on_purpose);
  void JoinOldestDays();

  RunMap map_;
};

}  // namespace footfall::series
