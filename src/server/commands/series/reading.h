// What the commands that read series share.
#pragma once

#include <cstdint>
#include <optional>

#include "data/reports/reader.h"
#include "server/commands/common/handler.h"

namespace footfall::commands {

inline constexpr Flags kReadsSeries = kReadOnly | kNamesSeries | kReadsDirectory;

// For a row's `prepare`. These leave a read to run in the background, and to lock one series at a
// time. In a transaction or a script it still has all its locks.
inline void ReleaseShards(Request& request, Worker& /*worker*/) { request.shards = 0; }
// At high precision, that is for far fewer days.
void ReleaseShardsIfOver(std::int64_t most_days, Request& request, const Worker& worker);

series::Reader ReaderFor(Call& call);
// For a read that may have begun on another node, as that user and at that time.
series::Reader ReaderFor(Call& call, const acl::User& user, std::int64_t now_ms);

// False if they have replied with an error.
bool Read(Call& call, const series::Query& query, series::Reader::Detail detail,
          series::Reading& reading);
// That is -EXPIRED or -INCOMPLETE, for a count that is known to be too low.
bool CheckNothingLacks(Call& call, const series::Query& query, const series::Reading& reading);

// A period that begins with `all` starts on the first day that is known, and `all` itself ends
// today. The reading must be a report's.
series::Days DaysOf(const series::Query& query, const series::Reading& reading);

// Those of a trend or a cohort grid. `all` starts with the first whole step that has data.
std::optional<calendar::Days> ReadDaysOfSteps(Call& call, const series::Query& query,
                                              calendar::Unit unit);

// UV.TREND and UV.TOP have files of their own.
void PrepareTrend(Request& request, Worker& worker);
void UvTrend(Call& call);
void UvTop(Call& call);

}  // namespace footfall::commands
