#include "server/dispatch/permissions.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "server/sessions/registry.h"

namespace footfall::dispatch {
namespace {

using Reason = acl::Denial::Reason;

bool IsOpenToAll(const acl::User& user) { return user.enabled() && !user.has_password(); }

void LogDenial(const Worker& worker, const Session& session, Origin origin, Forbidden forbidden,
               std::string_view user_name) {
  const bool in_transaction = origin == Origin::kTransaction || session.transaction;
  const std::int64_t now_ms = worker.now_ms;
  worker.services.users.log().Add(
      {.reason = forbidden.reason,
       .context = origin == Origin::kScript ? "lua" : (in_transaction ? "multi" : "toplevel"),
       .object = std::move(forbidden.object),
       .username = std::string(user_name),
       .client_info = sessions::Describe(session, worker.services.clock.SteadyMillis())},
      now_ms, worker.settings->acllog_max_len);
}

std::optional<Forbidden> FindForbiddenChannel(const acl::User& user, const Request& request) {
  const Command& command = request.command;
  if (!command.Is(kPublishes | kSubscribesChannels | kSubscribesPatterns)) return std::nullopt;
  const std::size_t count = command.Is(kPublishes) ? 1 : request.args.size() - 1;
  for (const std::string_view name : request.args.subspan(1, count)) {
    if (command.Is(kSubscribesPatterns) ? !user.MayUsePattern(name) : !user.MayUseChannel(name)) {
      return Forbidden{Reason::kChannel, std::string{name}};
    }
  }
  return std::nullopt;
}

// Clients match on Redis's words, so the key or channel comes after them. It has to be named,
// because the keys of a series or a script are not among the arguments that the client sent.
std::string Explain(const Forbidden& forbidden, const acl::User& user) {
  if (forbidden.reason == Reason::kCommand) {
    return fmt::format("User {} has no permissions to run the '{}' command", user.name(),
                       forbidden.object);
  }
  return fmt::format("No permissions to access a {}: {}",
                     forbidden.reason == Reason::kKey ? "key" : "channel",
                     Quoted(forbidden.object));
}

std::string ExplainRevokedSinceQueueing(const Forbidden& forbidden) {
  std::string_view action = "execute the command or subcommand";
  if (forbidden.reason == Reason::kKey) action = "touch the specified keys";
  if (forbidden.reason == Reason::kChannel) action = "access one of the channels used as arguments";
  return fmt::format(
      "ACLs rules changed between the moment the transaction was accumulated and the EXEC call. "
      "This command is no longer allowed for the following reason: no permission to {}: {}",
      action, Quoted(forbidden.object));
}

bool MayStayConnected(Session& session, const acl::Users& users) {
  if (!RefreshUser(session, users)) return false;
  const acl::User& user = *session.user;
  return std::ranges::all_of(session.channels,
                             [&](const std::string& name) { return user.MayUseChannel(name); }) &&
         std::ranges::all_of(session.patterns,
                             [&](const std::string& name) { return user.MayUsePattern(name); });
}

}  // namespace

void BecomeDefaultUser(Session& session, const acl::Users& users) {
  session.users_version = users.version();
  session.user = users.Find(acl::kDefaultUser);
  session.authenticated = session.logged_in = IsOpenToAll(*session.user);
}

bool LogIn(Call& call, std::string_view name, std::string_view password) {
  Session& session = call.session();
  const std::uint64_t version = call.services().users.version();
  std::shared_ptr<const acl::User> user = call.services().users.Authenticate(name, password);
  if (user == nullptr) {
    LogDenial(call.worker(), session, call.origin(), {Reason::kAuth, std::string{call.arg(0)}},
              name);
    return false;
  }
  session.user = std::move(user);
  session.users_version = version;
  session.authenticated = session.logged_in = true;
  return true;
}

[[gnu::noinline]] bool LookUpUserAgain(Session& session, const acl::Users& users) {
  // The version first: a change in between then only costs another look-up.
  const std::uint64_t version = users.version();
  std::shared_ptr<const acl::User> user = users.Find(session.user->name());
  if (user == nullptr || user->serial() != session.user->serial()) return false;
  session.user = std::move(user);
  session.users_version = version;
  session.authenticated = session.logged_in || IsOpenToAll(*session.user);
  return true;
}

std::optional<Forbidden> FindForbidden(const acl::User& user, const Request& request,
                                       const Worker& worker) {
  const Command& command = request.command;
  if (command.Is(kNoAuth)) return std::nullopt;
  const std::string_view first_argument = request.args.size() > 1 ? request.args[1] : "";
  if (!user.MayRun(command.id, first_argument)) {
    return Forbidden{Reason::kCommand, std::string{command.name}};
  }
  if (command.forbidden_key != nullptr) {
    const auto key = command.forbidden_key(user, request, worker);
    return key ? std::optional(Forbidden{Reason::kKey, *key}) : std::nullopt;
  }
  for (std::size_t i = 0; i < request.keys.size(); ++i) {
    const std::string_view key = request.keys[i].name;
    if (!user.MayAccess(key, request.AccessTo(i))) return Forbidden{Reason::kKey, std::string{key}};
  }
  return FindForbiddenChannel(user, request);
}

[[gnu::noinline]] std::optional<std::string> Deny(const Request& request, const Worker& worker,
                                                  Origin origin) {
  const acl::User& user = *request.session.user;
  const std::optional<Forbidden> forbidden = FindForbidden(user, request, worker);
  if (!forbidden) return std::nullopt;
  LogDenial(worker, request.session, origin, *forbidden, user.name());
  if (origin == Origin::kTransaction) return ExplainRevokedSinceQueueing(*forbidden);
  return Explain(*forbidden, user);
}

void DenyKey(Call& call, std::string_view name) {
  const Session& session = call.session();
  const Forbidden forbidden{Reason::kKey, std::string{name}};
  LogDenial(call.worker(), session, call.origin(), forbidden, session.user->name());
  call.reply().Error("NOPERM " + Explain(forbidden, *session.user));
}

void DisconnectRevoked(Call& call) {
  const acl::Users& users = call.services().users;
  Session& caller = call.session();
  if (!MayStayConnected(caller, users)) caller.state = Session::State::kClosing;
  const std::int64_t caller_id = caller.peer.id;

  // Those whom their profiles give away are gone before the caller has its reply.
  call.services().clients.KillIf([&](const sessions::Peer& peer, const sessions::Profile& profile) {
    const std::shared_ptr<const acl::User> user = users.Find(profile.user);
    return peer.id != caller_id &&
           (user == nullptr || (profile.is_subscriber() && user->channels().AllowsNone()));
  });
  // Only a session's thread knows the rest. This reaches it ahead of any message published later.
  call.services().clients.PostToAll([&users, caller_id](Session& session) {
    if (session.peer.id != caller_id && !MayStayConnected(session, users)) session.killed = true;
  });
}

bool IsPermitted(config::Permission permission, const Session& session) {
  return permission == config::Permission::kYes ||
         (permission == config::Permission::kLocal && session.peer.is_local);
}

}  // namespace footfall::dispatch
