#include "data/series/ledger.h"

#include <algorithm>
#include <cstdint>

namespace footfall::series {
namespace {

constexpr char kLedgerVersion = 1;
constexpr int kLastDayNumber = calendar::kLastDay.number();

void AppendVarint(std::string& bytes, unsigned number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

// Of up to four bytes, so that sums of a few cannot overflow.
std::optional<int> TakeVarint(std::string_view& bytes) {
  int number = 0;
  for (int shift = 0; shift < 28 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

}  // namespace

RollUps Parts::Holders() const {
  RollUps all = kNoRollUp;
  ForEach([&](RollUps holders) { all |= holders; });
  return all;
}

bool Parts::AreAllIn(RollUps roll_ups) const {
  bool all = true;
  ForEach([&](RollUps holders) { all &= (holders & roll_ups) != 0; });
  return all;
}

std::optional<Ledger> Ledger::Decode(std::string_view bytes) {
  if (!bytes.starts_with(kLedgerVersion)) return std::nullopt;
  bytes.remove_prefix(1);
  Ledger ledger;
  for (int next = 0; !bytes.empty();) {
    const std::optional<int> gap = TakeVarint(bytes);
    const std::optional<int> more = TakeVarint(bytes);
    const std::optional<int> value = TakeVarint(bytes);
    if (!gap || !more || !value || *value > UINT16_MAX) return std::nullopt;
    const int last = next + *gap + *more;
    if (last > Span::kAllTimeNumber) return std::nullopt;
    ledger.map_.Set(next + *gap, last, static_cast<RunMap::Value>(*value));
    next = last + 1;
  }
  return ledger;
}

std::string Ledger::Encode() const {
  std::string bytes(1, kLedgerVersion);
  int next = 0;
  for (const RunMap::Run& run : map_.runs()) {
    AppendVarint(bytes, run.first - next);
    AppendVarint(bytes, run.last - run.first);
    AppendVarint(bytes, run.value);
    next = run.last + 1;
  }
  return bytes;
}

Ledger Ledger::LostUpTo(Day last) {
  Ledger ledger;
  ledger.AddPart({calendar::kFirstDay, last}, Measure::kVisitors, kNoRollUp);
  return ledger;
}

void Ledger::ChangeParts(Days days, Measure measure, absl::FunctionRef<Parts(Parts)> change) {
  const int shift = ShiftOf(measure);
  map_.Update(std::max(days.first.number(), 0), std::min(days.last.number(), kLastDayNumber),
              [&](RunMap::Value value) {
                return (value & ~(0xffU << shift)) | change(PartsIn(value, measure)).bits()
                                                         << shift;
              });
  if (map_.runs().size() > kMaxRuns) JoinOldestDays();
}

void Ledger::AddPart(Days days, Measure measure, RollUps holders) {
  ChangeParts(days, measure, [&](Parts parts) { return parts.With(holders); });
}

// Days that a week or a month holds are left alone: the policy bounds their number, and the days
// between them may have no such roll-up.
void Ledger::JoinOldestDays() {
  const auto may_join = [](const RunMap::Run& run) {
    const RollUps holders = PartsIn(run.value, Measure::kVisitors).Holders() |
                            PartsIn(run.value, Measure::kViews).Holders();
    return run.last <= kLastDayNumber && (holders & ~kItsAllTime) == 0;
  };
  for (std::size_t i = 0; map_.runs().size() > kMaxRuns && i + 1 < map_.runs().size();) {
    const RunMap::Run older = map_.runs()[i];
    const RunMap::Run newer = map_.runs()[i + 1];
    if (may_join(older) && may_join(newer)) {
      map_.Set(older.first, newer.last, older.value | newer.value);
    } else {
      ++i;
    }
  }
}

std::optional<Day> Ledger::LastDayIn(RollUps roll_ups, Days days, Measure measure) const {
  std::optional<Day> last;
  map_.ForEach(days.first.number(), days.last.number(), [&](RunMap::Run run) {
    if ((PartsIn(run.value, measure).Holders() & roll_ups) != 0) last = Day::FromNumber(run.last);
  });
  return last;
}

std::optional<Day> Ledger::LastDay(Days days) const {
  std::optional<Day> last;
  map_.ForEach(days.first.number(), days.last.number(), [&](RunMap::Run run) {
    if (!PartsIn(run.value, Measure::kVisitors).empty()) last = Day::FromNumber(run.last);
  });
  return last;
}

void Ledger::Track(Span roll_up, Measure measure) {
  map_.Update(roll_up.number(), roll_up.number(),
              [&](unsigned flags) { return (flags & ~EmptyFlag(measure)) | TrackedFlag(measure); });
}

bool Ledger::IsKnownAsEmpty(Day day, RollUps holders, Measure measure) const {
  return std::ranges::any_of(kEachRollUp, [&](RollUps bit) {
    return (holders & bit) != 0 && IsEmpty(map_.At(RollUpOf(day, bit).number()), measure);
  });
}

void Ledger::NoteEmpty(Span roll_up, Measure measure) {
  // Should an application make the sketch later, it must not be taken to hold these days.
  if (measure == Measure::kVisitors) Track(roll_up, measure);
  map_.SetBits(roll_up.number(), roll_up.number(), EmptyFlag(measure));
}

void Ledger::NoteCreated(Span roll_up, Measure measure) {
  // Parts still name an earlier key of that name if it went while Redis had the data.
  if (!IsEmpty(map_.At(roll_up.number()), measure))
    TakeFromParts(roll_up, measure, /*on_purpose=*/false);
  Track(roll_up, measure);
}

// A sketch stays tracked, since one that is made again under its name lacks what this one had. A
// counter does not, since the server must never add to an application's.
void Ledger::NoteLost(Span roll_up, Measure measure) {
  TakeFromParts(roll_up, measure, /*on_purpose=*/false);
  if (measure == Measure::kVisitors) Track(roll_up, measure);
}

void Ledger::NoteDeleted(Span roll_up, Measure measure) {
  TakeFromParts(roll_up, measure, /*on_purpose=*/measure == Measure::kVisitors);
}

void Ledger::TakeFromParts(Span roll_up, Measure measure, bool on_purpose) {
  const RollUps bit = BitOf(roll_up);
  ChangeParts(roll_up.days(), measure, [&](Parts before) {
    Parts after;
    before.ForEach([&](RollUps holders) {
      if (holders != bit || !on_purpose) after = after.With(holders & ~bit);
    });
    return after;
  });
  map_.ClearBits(roll_up.number(), roll_up.number(),
                 TrackedFlag(measure) | EmptyFlag(measure) |
                     (measure == Measure::kVisitors ? kUndatedFlag : 0));
}

}  // namespace footfall::series
