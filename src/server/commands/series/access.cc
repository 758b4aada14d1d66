#include "server/commands/series/access.h"

#include <algorithm>
#include <cstdint>

#include "data/calendar/event_time.h"
#include "server/commands/series/arguments.h"

namespace footfall::commands {
namespace {

using series::Day;
using series::Measure;

std::optional<std::string> FindForbiddenKeyOfDays(const acl::User& user, acl::Access access,
                                                  std::string_view name,
                                                  const series::Policy& policy, series::Days days) {
  for (Day day = days.first; day <= days.last; ++day) {
    std::string key =
        KeyName(name, Measure::kVisitors, {series::Unit::kDay, day}, policy.day_format);
    if (!user.MayAccess(key, access)) return key;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> FindForbiddenTarget(const acl::User& user, const Request& request,
                                               const Worker& worker) {
  const std::string_view name = request.args[1];
  if (user.unrestricted() || !series::CheckName(name).ok()) return std::nullopt;
  const series::Policy& policy = worker.policies.Current().For(name);
  const auto time = calendar::ParseEventTime(request.args[2], policy.zone, worker.now_ms);
  if (!time.ok()) return std::nullopt;
  return FindForbiddenAmong(user, name, policy,
                            series::TargetsOf(policy, time->day, policy.zone.DayAt(worker.now_ms)),
                            CountsViews(request.command));
}

std::optional<std::string> FindForbiddenDay(const acl::User& user, const Request& request,
                                            const Worker& worker) {
  for (std::size_t index = 0; !user.unrestricted() && index < CountQueries(request); ++index) {
    const auto query = ParseQuery(request, index, worker.policies, worker.now_ms);
    if (!query.ok()) continue;
    series::Days days = query->period.days;
    if (query->period.is_from_start) days.first = days.last = std::min(days.last, query->today);
    for (const auto& [name, policy] : query->series) {
      if (auto key = FindForbiddenKeyOfDays(user, request.AccessTo(0), name, *policy, days))
        return key;
    }
  }
  return std::nullopt;
}

std::optional<std::string> FindForbiddenToday(const acl::User& user, const Request& request,
                                              const Worker& worker) {
  for (std::size_t index = 0; !user.unrestricted() && index < request.keys.size(); ++index) {
    const std::string_view name = request.keys[index].name;
    if (!series::CheckName(name).ok()) continue;
    const series::Policy& policy = worker.policies.Current().For(name);
    const Day today = policy.zone.DayAt(worker.now_ms);
    if (auto key =
            FindForbiddenKeyOfDays(user, request.AccessTo(index), name, policy, {today, today}))
      return key;
  }
  return std::nullopt;
}

std::optional<std::string> FindForbiddenAmong(const acl::User& user, std::string_view series,
                                              const series::Policy& policy,
                                              const series::Spans& targets, bool with_views) {
  if (user.unrestricted()) return std::nullopt;
  for (const series::Span span : targets) {
    for (const Measure measure : series::kMeasures) {
      if (measure == Measure::kViews && !(with_views && policy.count_views)) continue;
      std::string key = KeyName(series, measure, span, policy.day_format);
      if (!user.MayAccess(key, acl::Access::kWrite)) return key;
    }
  }
  return std::nullopt;
}

series::MayUse MayUseKeys(const acl::User& user, acl::Access access) {
  if (user.unrestricted()) return nullptr;
  return [&user, access](std::string_view key) { return user.MayAccess(key, access); };
}

}  // namespace footfall::commands
