// ACL for the UV commands. It checks keys, never a series' name: before a command runs, those that
// its arguments imply, and then any other that its handler finds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/series/failure.h"
#include "data/series/series.h"
#include "server/commands/common/handler.h"

namespace footfall::commands {

// For a row's `forbidden_key`. Arguments that are not valid name no key, and are left to the
// handler.

// The keys that an event would change.
std::optional<std::string> FindForbiddenTarget(const acl::User& user, const Request& request,
                                               const Worker& worker);
// The days of each period, as their policy spells them. For `all`, that is only its last day up to
// today.
std::optional<std::string> FindForbiddenDay(const acl::User& user, const Request& request,
                                            const Worker& worker);
// Today's key of each series.
std::optional<std::string> FindForbiddenToday(const acl::User& user, const Request& request,
                                              const Worker& worker);

// Whether that command, which adds to a series, writes its counters too.
inline bool CountsViews(const Command& command) { return command.name != "uv.merge"; }

// For a handler, whose time may be past a midnight that the dispatcher's was not.
std::optional<std::string> FindForbiddenAmong(const acl::User& user, std::string_view series,
                                              const series::Policy& policy,
                                              const series::Spans& targets, bool with_views);

// For the keys that a handler finds.
series::MayUse MayUseKeys(const acl::User& user, acl::Access access);
inline series::MayUse MayUseKeys(const Call& call, acl::Access access) {
  return MayUseKeys(*call.session().user, access);
}

}  // namespace footfall::commands
