#include "data/transfer/dump.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "data/keyspace/sketch_list.h"
#include "data/transfer/sent_sketch.h"
#include "formats/rdb/crc64.h"
#include "sketch/rows/bytes.h"
#include "sketch/rows/table.h"

namespace footfall::series {
namespace {

using keyspace::Value;

constexpr std::uint64_t kDumpVersion = 1;
constexpr std::size_t kDumpSizeBytes = 4;
constexpr std::size_t kDumpChecksumBytes = 8;
// Enough for a hundred years in which each day differs from the last.
constexpr std::size_t kLargestDumpedLedgerBytes = std::size_t{256} << 10;

void AppendSized(std::string& out, std::string_view bytes) {
  rows::AppendNumber(out, bytes.size(), kDumpSizeBytes);
  out += bytes;
}

std::string_view TakeSized(rows::Cursor& in) { return in.TakeBytes(in.TakeNumber(kDumpSizeBytes)); }

bool IsFitFor(Measure measure, const Value& value) {
  return measure == Measure::kVisitors ? keyspace::SketchList().AddGenuine(value).ok()
                                       : value.ToInteger().has_value();
}

bool TakeDumpedRows(rows::Cursor& in, Dump& dump) {
  const std::string_view bytes = TakeSized(in);
  return bytes.empty() || dump.rows.emplace(Value::RowsFromBytes("")).rows()->Append(bytes);
}

bool TakeDumpedKeys(rows::Cursor& in, Dump& dump) {
  for (std::uint64_t count = in.TakeNumber(1); count > 0; --count) {
    const std::uint64_t measure = in.TakeNumber(1);
    const std::uint64_t spelling = in.TakeNumber(1);
    if (!dump.span || measure >= std::size(kMeasures) || spelling >= std::size(kSpellings))
      return false;
    Dump::Key key{kMeasures[measure], kSpellings[spelling], Value::FromBytes(TakeSized(in))};
    if (!IsFitFor(key.measure, key.value) || dump.FindKey(key.measure, key.spelling) != nullptr ||
        (!dump.span->is_day() && key.spelling != Spelling::kCompact))
      return false;
    dump.keys.push_back(std::move(key));
  }
  return true;
}

bool IsKeyOfDay(const Dump::IntervalKey& key, Day day, const calendar::Zone& zone) {
  const std::int64_t end_ms = zone.StartOf(day + 1);
  const std::int64_t longest_ms =
      calendar::kMaxKeepHours * UsualLengthMs(calendar::Resolution::kHour);
  if (key.deadline_ms <= 0 || key.deadline_ms > end_ms + longest_ms) return false;
  for (const IntervalKinds& kinds : kIntervalKinds) {
    if (key.kind == kinds.receipt) return key.number == day.number();
    if (key.kind != kinds.visitors && key.kind != kinds.views) continue;
    return key.number >= zone.StartOf(day) / 1000 && key.number < end_ms / 1000 &&
           IsFitFor(key.kind == kinds.visitors ? Measure::kVisitors : Measure::kViews, key.value);
  }
  return false;
}

bool TakeDumpedIntervalKeys(rows::Cursor& in, Dump& dump) {
  for (std::uint64_t count = in.TakeNumber(kDumpSizeBytes); count > 0; --count) {
    Dump::IntervalKey key{std::string(TakeSized(in)), static_cast<std::int64_t>(in.TakeNumber(8)),
                          static_cast<std::int64_t>(in.TakeNumber(8)),
                          Value::FromBytes(TakeSized(in))};
    if (!dump.span || !dump.span->is_day() || !IsKeyOfDay(key, dump.span->day, dump.zone))
      return false;
    dump.interval_keys.push_back(std::move(key));
  }
  return true;
}

bool TakeDumpedFine(rows::Cursor& in, Dump& dump) {
  if (in.rest().empty()) return true;
  return TakeIdentity(in, dump.identity) && std::ranges::all_of(dump.keys, [&](Dump::Key& key) {
           const std::string_view bytes = TakeSized(in);
           return bytes.empty() ||
                  (key.measure == Measure::kVisitors && key.fine.emplace().Append(bytes));
         });
}

}  // namespace

std::string LabelOfSpan(Span span) { return span.unit ? Label(span.day, *span.unit) : "all"; }

std::optional<Span> ParseSpan(std::string_view label) {
  const std::string upper = ToUpper(label);
  if (upper == "ALL") return calendar::kAllTime;
  for (const Unit unit : {Unit::kDay, Unit::kWeek, Unit::kMonth}) {
    if (const std::optional<Day> day = calendar::ParseLabel(upper, unit)) return Span{unit, *day};
  }
  return std::nullopt;
}

absl::StatusOr<Dump> Dump::Decode(std::string_view bytes) {
  const std::string_view body =
      bytes.substr(0, bytes.size() - std::min(bytes.size(), kDumpChecksumBytes));
  if (body.empty() ||
      rows::Cursor(bytes.substr(body.size())).TakeNumber(kDumpChecksumBytes) != rdb::Crc64(body))
    return Error("its checksum is wrong");
  rows::Cursor in(body);
  if (in.TakeNumber(1) != kDumpVersion) return Error("it is from a later release");

  Dump dump;
  absl::StatusOr<calendar::Zone> zone = calendar::Zone::Load(TakeSized(in));
  if (!zone.ok()) return zone.status();
  dump.zone = *std::move(zone);
  const std::string_view label = TakeSized(in);
  dump.span = ParseSpan(label);
  if (!dump.span && !label.empty()) return Error("{} is no day or roll-up", Quoted(label));
  dump.has_ended = in.TakeNumber(1) != 0;
  const std::string_view ledger_bytes = TakeSized(in);
  std::optional<Ledger> ledger = ledger_bytes.size() <= kLargestDumpedLedgerBytes
                                     ? Ledger::Decode(ledger_bytes)
                                     : std::nullopt;
  if (!ledger) return Error("its record of days is damaged");
  dump.ledger = *std::move(ledger);
  if (!TakeDumpedRows(in, dump)) return Error("its rows are damaged");
  if (!TakeDumpedKeys(in, dump)) return Error("a sketch or a counter in it is damaged");
  if (!TakeDumpedIntervalKeys(in, dump)) return Error("its hours or minutes are damaged");
  if (!TakeDumpedFine(in, dump)) return Error("its identity or a fine sketch in it is damaged");
  if (!in.ok() || !in.rest().empty()) return Error("it does not end where it should");
  return dump;
}

std::string Dump::Encode() const {
  std::string out;
  std::string scratch;
  rows::AppendNumber(out, kDumpVersion, 1);
  AppendSized(out, zone.name());
  AppendSized(out, span ? LabelOfSpan(*span) : "");
  rows::AppendNumber(out, has_ended ? 1 : 0, 1);
  AppendSized(out, ledger.Encode());
  AppendSized(out, rows ? rows->View(scratch) : "");
  rows::AppendNumber(out, keys.size(), 1);
  for (const Key& key : keys) {
    rows::AppendNumber(out, key.measure == Measure::kVisitors ? 0 : 1, 1);
    rows::AppendNumber(out, key.spelling == Spelling::kCompact ? 0 : 1, 1);
    AppendSized(out, key.value.View(scratch));
  }
  rows::AppendNumber(out, interval_keys.size(), kDumpSizeBytes);
  for (const IntervalKey& key : interval_keys) {
    AppendSized(out, key.kind);
    rows::AppendNumber(out, key.number, 8);
    rows::AppendNumber(out, key.deadline_ms, 8);
    AppendSized(out, key.value.View(scratch));
  }
  if (!identity.empty() ||
      std::ranges::any_of(keys, [](const Key& key) { return key.fine.has_value(); })) {
    AppendIdentity(out, identity);
    for (const Key& key : keys) AppendSized(out, key.fine ? key.fine->Encode() : "");
  }
  rows::AppendNumber(out, rdb::Crc64(out), kDumpChecksumBytes);
  return out;
}

const Dump::Key* Dump::FindKey(Measure measure, Spelling spelling) const {
  const auto found = std::ranges::find_if(
      keys, [&](const Key& key) { return key.measure == measure && key.spelling == spelling; });
  return found != keys.end() ? &*found : nullptr;
}

bool Dump::HasKey(Measure measure) const {
  return std::ranges::count(keys, measure, &Key::measure) > 0;
}

}  // namespace footfall::series
