#include "server/commands/series_arguments.h"

#include <string>
#include <utility>

#include "base/text.h"
#include "data/keyspace/slot.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/permissions.h"

namespace footfall::commands {
namespace {

// False if it has replied with an error.
bool CheckArguments(Call& call, const absl::Status& parsed) {
  if (!parsed.ok()) {
    call.reply().Error(fmt::format("ERR {}", Message(parsed)));
    return false;
  }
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

// Series that stand apart each have their own period.
std::size_t CountQueries(const Request& request) {
  return request.command.keys.step > 1 ? request.keys.size() : 1;
}

absl::StatusOr<series::Query> ParseQuery(const Request& request, std::size_t index,
                                         series::PolicyView& policies, std::int64_t now_ms) {
  const std::size_t name_count = CountQueries(request) > 1 ? 1 : request.keys.size();
  const resp::Arguments words = request.args.subspan(1 + index * (name_count + 1));
  return series::Query::Parse(words.first(name_count), words[name_count], policies, now_ms);
}

std::optional<series::Query> ReadQuery(Call& call, std::size_t index) {
  absl::StatusOr<series::Query> query =
      ParseQuery(call.request(), index, call.worker().policies, call.now_ms());
  if (!CheckArguments(call, query.status())) return std::nullopt;
  return *std::move(query);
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
