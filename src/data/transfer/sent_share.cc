#include "data/transfer/sent_share.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <utility>

#include "data/calendar/period.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/rows/bytes.h"

namespace footfall::series {
namespace {

constexpr std::uint64_t kShareVersion = 1;
constexpr std::size_t kWordBytes = 4;

enum class FineForm { kNone, kTokens, kRegisters };

class ShareWriter {
 public:
  template <typename Small>
  void Byte(Small value) {
    rows::AppendNumber(out_, static_cast<std::uint64_t>(value), 1);
  }
  void Count(std::size_t count) { rows::AppendNumber(out_, count, kWordBytes); }
  void Number(std::int64_t number) {
    rows::AppendNumber(out_, static_cast<std::uint64_t>(number), sizeof number);
  }
  void Text(std::string_view text) {
    Count(text.size());
    out_ += text;
  }
  void Range(Days days) {
    Number(days.first.number());
    Number(days.last.number());
  }
  void Runs(const RunMap& map) {
    Count(map.runs().size());
    for (const RunMap::Run& run : map.runs()) {
      Range({Day::FromNumber(run.first), Day::FromNumber(run.last)});
      Byte(run.value);
    }
  }

  std::string Take() { return std::move(out_); }

 private:
  std::string out_;
};

// After anything that is not valid, it is no longer ok, and gives what is harmless.
class ShareParser {
 public:
  explicit ShareParser(std::string_view bytes) : in_(bytes) {}

  bool ok() const { return is_valid_ && in_.ok(); }
  bool is_done() const { return ok() && in_.rest().empty(); }
  void Require(bool condition) { is_valid_ &= condition; }

  template <typename Small>
  Small Byte(Small highest) {
    const std::uint64_t value = in_.TakeNumber(1);
    Require(value <= static_cast<std::uint64_t>(highest));
    return ok() ? static_cast<Small>(value) : highest;
  }
  bool Flag() { return Byte(true); }
  std::size_t Count() { return in_.TakeNumber(kWordBytes); }
  std::int64_t Number() { return static_cast<std::int64_t>(in_.TakeNumber(sizeof(std::int64_t))); }
  std::string_view Text() { return in_.TakeBytes(Count()); }
  Days Range() {
    const std::int64_t first = Number();
    const std::int64_t last = Number();
    Require(first >= 0 && first <= last && last <= calendar::kLastDay.number());
    return ok() ? Days{Day::FromNumber(first), Day::FromNumber(last)} : Days{};
  }
  RunMap Runs() {
    RunMap map;
    for (std::size_t left = Count(); left > 0 && ok(); --left) {
      const Days days = Range();
      map.Set(days.first.number(), days.last.number(), Byte<RunMap::Value>(kHeld | kLacking));
    }
    return map;
  }

 private:
  rows::Cursor in_;
  bool is_valid_ = true;
};

bool IsNearStartOf(std::int64_t time_ms, Day day) {
  constexpr std::int64_t kDayMs = 86'400'000;
  return std::abs(time_ms / kDayMs - day.number()) <= 3;
}

void WriteVisitors(const Visitors& visitors, ShareWriter& out) {
  out.Text(visitors.found() ? hll::Encode(visitors.Union()) : "");
  if (visitors.fine() == nullptr) return out.Byte(FineForm::kNone);
  const fine::Set flat = visitors.fine()->Flatten();
  out.Byte(flat.is_exact() ? FineForm::kTokens : FineForm::kRegisters);
  if (!flat.is_exact()) return out.Text(flat.registers().bytes());
  // Not as a fine sketch, whose list may not be as long as a union's.
  out.Text({reinterpret_cast<const char*>(flat.tokens().data()),
            flat.tokens().size() * sizeof(fine::Token)});
}

bool AddFineVisitors(FineForm form, std::string_view bytes, fine::Set& set) {
  if (form == FineForm::kRegisters) {
    if (!fine::Registers::AreSound(bytes)) return false;
    const auto registers = std::make_shared<fine::Registers>();
    registers->Raise(bytes);
    set.Add(fine::Sketch(registers));
    return true;
  }
  if (bytes.size() % sizeof(fine::Token) != 0) return false;
  fine::Tokens tokens(bytes.size() / sizeof(fine::Token));
  std::ranges::copy(bytes, reinterpret_cast<char*>(tokens.data()));
  if (!std::ranges::all_of(tokens, fine::IsSound) ||
      std::ranges::adjacent_find(tokens, std::greater_equal()) != tokens.end())
    return false;
  if (!tokens.empty()) set.Add(std::move(tokens));
  return true;
}

void ParseVisitors(ShareParser& in, Visitors& visitors) {
  if (const std::string_view bytes = in.Text(); !bytes.empty()) {
    absl::StatusOr<hll::Sketch> sketch = hll::Decode(bytes);
    in.Require(sketch.ok());
    if (sketch.ok()) visitors.Add(std::make_shared<const hll::Sketch>(*std::move(sketch)));
  }
  const FineForm form = in.Byte(FineForm::kRegisters);
  if (form == FineForm::kNone) return;
  visitors.WantFine();
  in.Require(AddFineVisitors(form, in.Text(), *visitors.fine()));
}

}  // namespace

std::string ShareQuestion::Encode() const {
  ShareWriter out;
  out.Byte(kShareVersion);
  out.Byte(detail.has_value());
  if (detail) out.Byte(*detail);
  out.Range(period.days);
  out.Byte(period.is_from_start);
  out.Byte(period.takes_open_roll_ups);
  out.Byte(period.intervals.has_value());
  if (period.intervals) {
    out.Byte(period.intervals->resolution == calendar::Resolution::kHour);
    out.Number(period.intervals->start_ms);
    out.Number(period.intervals->end_ms);
  }
  return out.Take();
}

std::optional<ShareQuestion> ShareQuestion::Decode(std::string_view bytes) {
  using enum calendar::Resolution;
  ShareParser in(bytes);
  in.Require(in.Byte(kShareVersion) == kShareVersion);
  ShareQuestion question;
  if (in.Flag()) question.detail = in.Byte(Reader::Detail::kReport);
  Period& period = question.period;
  period = {.days = in.Range(), .is_from_start = in.Flag(), .takes_open_roll_ups = in.Flag()};
  if (in.Flag()) {
    const Intervals intervals{in.Flag() ? kHour : kMinute, in.Number(), in.Number()};
    in.Require(!period.is_from_start && IsNearStartOf(intervals.start_ms, period.days.first) &&
               IsNearStartOf(intervals.end_ms, period.days.last));
    period.intervals = intervals;
  }
  in.Require(period.is_from_start || period.days.size() <= calendar::kMaxPeriodDays);
  return in.is_done() ? std::optional(question) : std::nullopt;
}

std::string EncodeShare(const Share& share) {
  ShareWriter out;
  out.Byte(share.failure.has_value());
  if (share.failure) {
    out.Byte(share.failure->kind);
    out.Text(share.failure->name);
    out.Text(share.reading.failed_series);
    return out.Take();
  }
  const Reading& reading = share.reading;
  WriteVisitors(reading.visitors, out);
  out.Runs(reading.days);
  out.Runs(reading.partial_days);
  out.Byte(reading.is_in_doubt);
  out.Byte(reading.views.is_empty());
  out.Byte(reading.views.total().has_value());
  out.Number(reading.views.total().value_or(0));
  out.Byte(reading.known_days.has_value());
  if (reading.known_days) out.Range(*reading.known_days);
  out.Count(reading.unknown_series.size());
  for (const std::string_view name : reading.unknown_series) out.Text(name);
  return out.Take();
}

std::optional<Share> DecodeShare(std::string_view bytes) {
  ShareParser in(bytes);
  Share share;
  Reading& reading = share.reading;
  if (in.Flag()) {
    share.failure = Failure{in.Byte(Failure::Kind::kForbidden), std::string(in.Text())};
    reading.failed_series = in.Text();
  } else {
    ParseVisitors(in, reading.visitors);
    reading.days = in.Runs();
    reading.partial_days = in.Runs();
    reading.is_in_doubt = in.Flag();
    const bool has_no_views = in.Flag();
    const bool knows_views = in.Flag();
    const std::int64_t views = in.Number();
    if (!has_no_views) reading.views.Add(knows_views ? std::optional(views) : std::nullopt);
    if (in.Flag()) reading.known_days = in.Range();
    for (std::size_t left = in.Count(); left > 0 && in.ok(); --left)
      reading.unknown_series.push_back(in.Text());
  }
  if (!in.is_done()) return std::nullopt;
  return share;
}

}  // namespace footfall::series
