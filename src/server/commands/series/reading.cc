#include "server/commands/series/reading.h"

#include <algorithm>
#include <string>
#include <vector>

#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/other_groups.h"
#include "server/dispatch/busy_scripts.h"

namespace footfall::commands {
namespace {

// Each is written as a period.
std::string DescribeDays(const std::vector<calendar::Days>& list) {
  std::string text;
  for (const auto& [first, last] : list) {
    text += (text.empty() ? "" : ", ") +
            (first == calendar::kFirstDay && last != first ? "all" : Label(first));
    if (last != first) text += ".." + Label(last);
  }
  return text;
}

// The start of an error, or nothing.
std::string DescribeLack(const series::Period& period, const series::Reading& reading) {
  const std::string expired = DescribeDays(reading.ExpiredDays());
  const std::string partial = DescribeDays(reading.PartialDays());
  const std::string_view keep_key = period.intervals ? KeepKeyOf(period.intervals->resolution) : "";
  if (!expired.empty()) {
    if (period.intervals)
      return fmt::format("EXPIRED Part of that period is older than {} allows", keep_key);
    return fmt::format("EXPIRED These days are no longer kept: {}", expired);
  }
  if (!partial.empty()) {
    if (period.intervals)
      return fmt::format(
          "INCOMPLETE Some visitors of {} came without a time, or before the policy had {}",
          partial, keep_key);
    return fmt::format(
        "INCOMPLETE Some visitors of {} are in no row: they came without UV.VISIT, or past "
        "max-rows",
        partial);
  }
  return reading.is_in_doubt
             ? "INCOMPLETE Some visits that were asked for may be under (other), past max-values"
             : "";
}

}  // namespace

void ReleaseShardsIfOver(std::int64_t most_days, Request& request, const Worker& worker) {
  const auto query = ParseQuery(request, 0, worker.policies, worker.now_ms);
  constexpr std::int64_t kMostFineDays = 8;
  if (query.ok() && query->wants_fine()) most_days = kMostFineDays;
  if (query.ok() && query->period.days.size() * std::ssize(query->series) > most_days)
    request.shards = 0;
}

series::Reader ReaderFor(Call& call) {
  return ReaderFor(call, *call.session().user, call.now_ms());
}

series::Reader ReaderFor(Call& call, const acl::User& user, std::int64_t now_ms) {
  const BusyScripts& busy = call.services().busy_scripts;
  keyspace::Context context = call.context();
  const bool gathers = call.gathering() != nullptr;
  // An hour that has expired since the read began must not pass for one that had no visitors.
  if (gathers) context.now_ms = std::max(now_ms, call.services().clock.NowMillis());
  return {{call.services().keyspace, call.session().database, context},
          call.services().catalogue.cache(),
          MayUseKeys(user, acl::Access::kRead),
          {.held = call.held_shards(), .give_up = [&busy] { return busy.any(); }},
          gathers && call.request().SpansSlots() ? SeriesOfOtherGroups(call) : nullptr};
}

bool Read(Call& call, const series::Query& query, series::Reader::Detail detail,
          series::Reading& reading) {
  if (const auto failure = ReaderFor(call).Read(query, query.period, detail, reading)) {
    RefuseSeries(call, *failure);
    return false;
  }
  if (call.gathering() != nullptr && call.gathering()->is_unfinished()) return true;
  (reading.visitors.found() ? call.worker().counters.hits : call.worker().counters.misses).Add();
  return true;
}

bool CheckNothingLacks(Call& call, const series::Query& query, const series::Reading& reading) {
  const std::string lack = DescribeLack(query.period, reading);
  if (!lack.empty()) call.reply().Error(lack + ". UV.REPORT counts the rest");
  return lack.empty();
}

series::Days DaysOf(const series::Query& query, const series::Reading& reading) {
  if (!query.period.is_from_start) return query.period.days;
  const series::Day last = query.period.is_all_time() ? query.today : query.period.days.last;
  return {reading.known_days ? std::min(reading.known_days->first, last) : last, last};
}

std::optional<calendar::Days> ReadDaysOfSteps(Call& call, const series::Query& query,
                                              calendar::Unit unit) {
  if (!query.period.is_from_start) return query.period.days;
  series::Query unfiltered = query;
  unfiltered.filter.clear();
  series::Reading reading;
  if (!Read(call, unfiltered, series::Reader::Detail::kReport, reading)) return std::nullopt;
  calendar::Days days = DaysOf(query, reading);
  days.first = std::max(Around(days.first, unit).first, calendar::kFirstDay);
  if (days.size() <= calendar::kMaxPeriodDays) return days;
  return Refuse(
      call, fmt::format("ERR the data goes back to {}, but such a period may have at most {} days",
                        Label(days.first), calendar::kMaxPeriodDays));
}

}  // namespace footfall::commands
