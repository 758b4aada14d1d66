#include "server/commands/series_arguments.h"

#include <utility>

#include "base/text.h"
#include "data/calendar/event_time.h"
#include "data/keyspace/slot.h"
#include "server/commands/arguments.h"
#include "server/dispatch/permissions.h"

namespace footfall::commands {
namespace {

using series::Measure;

// Series that stand apart each have their own period. A lone series has none.
std::size_t CountQueries(const Request& request) {
  if (request.command.keys.step > 1) return request.keys.size();
  return request.args.size() > 2 ? 1 : 0;
}

absl::StatusOr<series::Query> ParseQuery(const Request& request, std::size_t index,
                                         series::Policies policies, std::int64_t now_ms) {
  const std::size_t name_count = CountQueries(request) > 1 ? 1 : request.keys.size();
  const resp::Arguments words = request.args.subspan(1 + index * (name_count + 1));
  return series::Query::Parse(words.first(name_count), words[name_count], policies, now_ms);
}

// False if it has replied with an error.
bool CheckHashTags(Call& call) {
  if (!call.settings().checks_slots()) return true;
  for (const keyspace::Key& series : call.keys()) {
    if (!keyspace::HashTagOf(series.name).empty()) continue;
    call.reply().Error(fmt::format("CROSSSLOT Series {} needs a hash tag, as in uv:{{home}}",
                                   Quoted(series.name)));
    return false;
  }
  return true;
}

template <typename Value>
std::optional<Value> ValueOrRefusal(Call& call, absl::StatusOr<Value> parsed) {
  if (!parsed.ok()) return Refuse(call, fmt::format("ERR {}", Message(parsed.status())));
  if (!CheckHashTags(call)) return std::nullopt;
  return *std::move(parsed);
}

std::optional<std::string> FindForbiddenDay(const acl::User& user, const series::Query& query) {
  for (const series::Series& each : query.series) {
    for (series::Day day = query.days.first; day <= query.days.last; ++day) {
      if (query.is_all_time && (day > query.today || !query.KeepsDay(day))) continue;
      std::string name = each.KeyName(Measure::kVisitors, {series::Unit::kDay, day});
      if (!user.MayAccess(name, acl::Access::kRead)) return name;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<series::Series> ReadSeries(Call& call) {
  return ValueOrRefusal(call, series::ParseSeries(call.arg(1), call.settings().series));
}

std::optional<series::Query> ReadQuery(Call& call, std::size_t index) {
  return ValueOrRefusal(call,
                        ParseQuery(call.request(), index, call.settings().series, call.now_ms()));
}

void RefuseKeyOfSeries(Call& call, const absl::Status& why) {
  if (absl::IsPermissionDenied(why)) return DenyKey(call, Message(why));
  const std::string key = Quoted(Message(why));
  if (absl::IsOutOfRange(why)) {
    call.reply().Error(fmt::format("ERR value of {} is not an integer or out of range", key));
  } else if (absl::IsDataLoss(why)) {
    call.reply().Error(fmt::format("INVALIDOBJ Corrupted HLL object detected in {}", key));
  } else {
    call.reply().Error(
        fmt::format("WRONGTYPE Key {} is not a valid HyperLogLog string value.", key));
  }
}

std::optional<std::string> FindForbiddenTarget(const acl::User& user, const Request& request,
                                               series::Policies policies, std::int64_t now_ms) {
  const absl::StatusOr<series::Series> series = series::ParseSeries(request.args[1], policies);
  if (!series.ok()) return std::nullopt;
  const calendar::Policy& policy = series->policy();
  const auto time = calendar::ParseEventTime(request.args[2], policy.zone, now_ms);
  if (!time.ok()) return std::nullopt;

  const bool adds_views = policy.count_views && request.command.Is(kHashesElements);
  for (const series::Span span : series->TargetsOf(time->day, policy.zone.DayAt(now_ms))) {
    for (const Measure measure : {Measure::kVisitors, Measure::kViews}) {
      if (measure == Measure::kViews && !adds_views) continue;
      std::string name = series->KeyName(measure, span);
      if (!user.MayAccess(name, acl::Access::kWrite)) return name;
    }
  }
  return std::nullopt;
}

// Arguments that are not valid name no key, and are left to the handler.
std::optional<std::string> FindForbiddenKeyOfSeries(const acl::User& user, const Request& request,
                                                    const Worker& worker) {
  if (user.unrestricted()) return std::nullopt;
  const series::Policies policies = worker.settings->series;
  const std::int64_t now_ms = worker.now_ns / 1'000'000;
  if (request.command.Is(kWrite)) return FindForbiddenTarget(user, request, policies, now_ms);
  for (std::size_t index = 0; index < CountQueries(request); ++index) {
    const absl::StatusOr<series::Query> query = ParseQuery(request, index, policies, now_ms);
    if (!query.ok()) continue;
    if (std::optional<std::string> name = FindForbiddenDay(user, *query)) return name;
  }
  return std::nullopt;
}

}  // namespace footfall::commands
