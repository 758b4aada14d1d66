// What the UV commands' arguments stand for. A Read function that returns nothing has already
// replied with the error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "data/series/query.h"
#include "server/commands/handler.h"

namespace footfall::commands {

// The one in argument 1.
std::optional<series::Series> ReadSeries(Call& call);

// The series and the period after them. UV.OVERLAP has a second such query.
std::optional<series::Query> ReadQuery(Call& call, std::size_t index = 0);

// Replies to a failure of series::Reader or series::Deposit.
void RefuseKeyOfSeries(Call& call, const absl::Status& why);

// The first key that a write at that time would change, and that the user may not.
std::optional<std::string> FindForbiddenTarget(const acl::User& user, const Request& request,
                                               series::Policies policies, std::int64_t now_ms);

// The first key that the user may not use, among those that a write would change, or the days of a
// read as their policy spells them. A read checks any other key if it finds it.
std::optional<std::string> FindForbiddenKeyOfSeries(const acl::User& user, const Request& request,
                                                    const Worker& worker);

}  // namespace footfall::commands
