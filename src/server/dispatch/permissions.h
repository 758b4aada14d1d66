// Applies the ACL users to sessions and their requests.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/acl/log.h"
#include "server/acl/users.h"
#include "server/dispatch/call.h"

namespace footfall::dispatch {

// Makes the session the default user's, and logs it in if that user has no password.
void BecomeDefaultUser(Session& session, const acl::Users& users);

// False, and logged, if the password is wrong or the user is unknown or off.
bool LogIn(Call& call, std::string_view name, std::string_view password);

// Catches up with a change to the users. False if the session's user has been deleted.
bool LookUpUserAgain(Session& session, const acl::Users& users);
inline bool RefreshUser(Session& session, const acl::Users& users) {
  return session.users_version == users.version() || LookUpUserAgain(session, users);
}

struct Forbidden {
  acl::Denial::Reason reason;
  std::string object;  // The command, key or channel.
};

// The first thing in the request that the user may not do, at the worker's time.
std::optional<Forbidden> FindForbidden(const acl::User& user, const Request& request,
                                       const Worker& worker);

// Logs the denial of a key that a command came upon as it ran, and replies with the error.
void DenyKey(Call& call, std::string_view name);

// The same for the request's own user. It is logged, and returned as an error without its code.
std::optional<std::string> Deny(const Request& request, const Worker& worker, Origin origin);
inline std::optional<std::string> CheckPermissions(const Request& request, const Worker& worker,
                                                   Origin origin) {
  if (request.session.user->unrestricted()) return std::nullopt;
  return Deny(request, worker, origin);
}

// After a change to the users: disconnects the clients of those that are gone, and subscribers that
// have lost a channel. The caller gets its replies first.
void DisconnectRevoked(Call& call);

// Whether a setting such as enable-debug-command lets this client in.
bool IsPermitted(config::Permission permission, const Session& session);

}  // namespace footfall::dispatch
