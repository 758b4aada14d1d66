#include "server/commands/series_arguments.h"

#include <string>
#include <utility>

#include "base/text.h"
#include "data/keyspace/slot.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/permissions.h"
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

}  // namespace

bool Accept(Call& call, const absl::Status& status) {
  if (!status.ok()) call.reply().Error(fmt::format("ERR {}", Message(status)));
  return status.ok();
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
  if (!CheckArguments(call, query.status())) return std::nullopt;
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

void RefuseSeries(Call& call, const series::Failure& failure) {
  if (failure.kind == series::Failure::Kind::kForbidden) return DenyKey(call, failure.name);
  call.reply().Error(ErrorFor(failure));
}

}  // namespace footfall::commands
