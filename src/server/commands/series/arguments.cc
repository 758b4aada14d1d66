#include "server/commands/series/arguments.h"

#include <string>
#include <utility>

#include "base/text.h"
#include "data/calendar/event_time.h"
#include "data/keyspace/slot.h"
#include "data/series/catalogue.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/permissions.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/rows/visit.h"

namespace footfall::commands {
namespace {

// False if it has replied with an error.
bool CheckArguments(Call& call, const absl::Status& parsed) {
  if (!Accept(call, parsed)) return false;
  if (!call.settings().checks_slots()) return true;
  for (const keyspace::Key& series : call.keys()) {
    if (!keyspace::HashTagOf(series.name).empty()) continue;
    call.reply().Error(fmt::format("CROSSSLOT Series {} needs a hash tag, as in uv:{{home}}",
                                   Quoted(series.name)));
    return false;
  }
  return true;
}

}  // namespace

std::string ErrorFor(const series::Failure& failure) {
  using enum series::Failure::Kind;
  const std::string name = Quoted(failure.name);
  switch (failure.kind) {
    case kNotASketch:
      return fmt::format("WRONGTYPE Key {} is not a valid HyperLogLog string value.", name);
    case kDamagedSketch:
      return fmt::format("INVALIDOBJ Corrupted HLL object detected in {}", name);
    case kNotACounter:
      return fmt::format("ERR value of {} is not an integer or out of range", name);
    case kTooManyDimensions:
      return fmt::format(
          "ERR the visit would give {} more than {} dimensions; a value such as a page belongs "
          "after its dimension, as in page /home",
          name, rows::kMaxDimensions);
    case kImpossibleUnion:
      return fmt::format(
          "ERR invalid sketch: it would make the registers of {} higher than any visitors can",
          name);
    case kOtherViews:
      return fmt::format(
          "ERR {} has been counted by an application or an earlier merge, so its views could "
          "double; use --no-views, or --replace",
          name);
    case kBookmarkMoved:
      return fmt::format("CHANGED Another import has written to {} meanwhile; run this one again",
                         name);
    case kRolledUp:
      return fmt::format(
          "ERR some of those days have gone into {}, and cannot be taken out; give a period that "
          "covers that roll-up too",
          name);
    case kSharesViews:
      return fmt::format(
          "ERR that series would count its views in the same keys as {}; give it another name",
          name);
    case kHasData:
      return fmt::format("ERR series {} already has data", name);
    case kHasNoData:
      return fmt::format("ERR no such series {}", name);
    case kBusy:
    case kForbidden:
      break;
  }
  return std::string{dispatch::kBusy};
}

bool Accept(Call& call, const absl::Status& status) {
  if (status.ok()) return true;
  const std::string_view code = absl::IsFailedPrecondition(status) ? "IDENTITY" : "ERR";
  call.reply().Error(fmt::format("{} {}", code, Message(status)));
  return false;
}

bool CheckIdentitiesJoin(Call& call, std::span<const series::Query::Subject> series) {
  const series::Query::Subject* known = &series.front();
  for (const series::Query::Subject& next : series.subspan(1)) {
    const calendar::Identity& identity = next.policy->identity;
    if (!identity.CanJoin(known->policy->identity)) {
      call.reply().Error(fmt::format(
          "IDENTITY The series {} has {}, but {} has {}, so one person would be two visitors",
          Quoted(known->name), known->policy->identity.Describe(), Quoted(next.name),
          identity.Describe()));
      return false;
    }
    if (!identity.label.empty()) known = &next;
  }
  return true;
}

bool CheckHasIdKey(Call& call, const calendar::Policy& policy) {
  if (call.services().catalogue.keyring().Serves(policy)) return true;
  call.reply().Error(fmt::format("IDENTITY The series that match {} can only be read: {}",
                                 Quoted(policy.match), series::DescribeLackOfKey(policy)));
  return false;
}

absl::Status CheckWholeDays(const series::Period& period, std::string_view purpose) {
  if (!period.intervals) return absl::OkStatus();
  return Error("{} needs whole days, such as today or 7d; hours and minutes only have totals",
               purpose);
}

absl::StatusOr<series::Query> ParseQuery(const Request& request, std::size_t index,
                                         series::PolicyView& policies, std::int64_t now_ms) {
  const QueryWords words = WordsOfQuery(request, index);
  return series::Query::Parse(words.names, words.period, policies, now_ms);
}

std::optional<series::Query> ReadQuery(Call& call, std::size_t index) {
  absl::StatusOr<series::Query> query =
      ParseQuery(call.request(), index, call.worker().policies, call.now_ms());
  if (!CheckArguments(call, query.status()) || !CheckIdentitiesJoin(call, query->series))
    return std::nullopt;
  return *std::move(query);
}

std::optional<Question> ReadQuestion(Call& call, ReadOptions::Allowed allowed,
                                     std::size_t fixed_words, std::size_t index) {
  std::optional<series::Query> query = ReadQuery(call, index);
  if (!query) return std::nullopt;
  absl::StatusOr<ReadOptions> options =
      ReadOptions::Parse(WordsOfQuery(call.request(), index).rest.subspan(fixed_words), allowed);
  if (!Accept(call, options.status())) return std::nullopt;
  query->filter = std::move(options->filter);
  if (!query->filter.empty() && !Accept(call, CheckWholeDays(query->period, "a filter")))
    return std::nullopt;
  return Question{*std::move(query), *std::move(options)};
}

std::optional<series::Series> ReadSeries(Call& call, std::size_t argument) {
  const std::string_view name = call.arg(argument);
  if (!CheckArguments(call, series::CheckName(name))) return std::nullopt;
  return series::Series(call.database(), name, call.policies().For(name));
}

std::optional<series::Event> ReadEvent(Call& call, const series::Series& series) {
  const calendar::Policy& policy = series.policy();
  if (!CheckHasIdKey(call, policy)) return std::nullopt;
  const auto time = calendar::ParseEventTime(call.arg(2), policy.zone, call.now_ms());
  if (!time.ok()) return Refuse(call, fmt::format("ERR {}", Message(time.status())));

  if (time->is_far_ahead) {
    call.worker().counters.future_events.Add();
    return Refuse(call, fmt::format("FUTURE Time {} is more than a day ahead; today is {} in {}",
                                    Quoted(call.arg(2)), calendar::Label(series.Today()),
                                    policy.zone.name()));
  }
  const calendar::Day today = series.RetentionDay();
  series::Spans targets = series::TargetsOf(policy, time->day, today);
  if (targets.empty() || !targets.front().is_day()) call.worker().counters.late_events.Add();
  if (targets.empty()) {
    return Refuse(call, fmt::format("LATE Day {} is no longer kept, nor is any roll-up of it; the "
                                    "oldest day kept is {}",
                                    calendar::Label(time->day),
                                    calendar::Label(today - policy.keep_days.value_or(0))));
  }
  if (const auto key = FindForbiddenAmong(*call.session().user, series.name(), policy, targets,
                                          CountsViews(call.command()))) {
    DenyKey(call, *key);
    return std::nullopt;
  }
  return series::Event{time->day, time->time_ms, std::move(targets)};
}

void ReplyWith(Call& call, const std::optional<series::Failure>& failure) {
  failure ? RefuseSeries(call, *failure) : call.reply().Ok();
}

std::optional<series::SentSketch> ReadUnionOfSketches(Call& call, resp::Arguments sketches,
                                                      const calendar::Identity* target) {
  hll::Sketch all;
  std::optional<fine::Sketch> fine(std::in_place);
  for (const std::string_view bytes : sketches) {
    const auto sketch = series::SentSketch::Decode(bytes, target);
    if (absl::IsFailedPrecondition(sketch.status()) && !Accept(call, sketch.status()))
      return std::nullopt;
    if (!sketch.ok()) {
      constexpr std::size_t kShownBytes = 24;
      return Refuse(
          call, fmt::format("ERR invalid sketch {} of {} bytes: {}; expected a reply such "
                            "as that to UV.SKETCH uv:{{home}} today",
                            Quoted(bytes, kShownBytes), bytes.size(), Message(sketch.status())));
    }
    all.Merge({{&sketch->sketch}}, call.settings().hll_sparse_max_bytes);
    fine && sketch->fine ? fine->Merge(*sketch->fine) : fine.reset();
  }
  constexpr std::uint64_t kMostVisitors = 100'000'000'000'000;
  if (all.registers().AreGenuine() && all.registers().Estimate() <= kMostVisitors)
    return series::SentSketch{std::move(all), std::move(fine)};
  return Refuse(call,
                "ERR invalid sketch: its registers are higher than any visitors can make them; "
                "expected a reply such as that to UV.SKETCH uv:{home} today");
}

void RefuseSeries(Call& call, const series::Failure& failure) {
  if (failure.kind == series::Failure::Kind::kForbidden) return DenyKey(call, failure.name);
  call.reply().Error(ErrorFor(failure));
}

}  // namespace footfall::commands
