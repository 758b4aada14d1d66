#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/numbers.h"
#include "base/text.h"
#include "server/acl/users.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/replication/replication.h"
#include "server/sessions/registry.h"

namespace footfall::commands {
namespace {

using sessions::Peer;
using sessions::Profile;

void ClientId(Call& call) { call.reply().Integer(call.session().peer.id); }

void ClientGetName(Call& call) {
  const std::string& name = call.session().name;
  name.empty() ? call.reply().Null() : call.reply().Bulk(name);
}

void SetLabel(Call& call, std::string& label, std::string_view what, std::string_view text) {
  if (!ReadLabel(call, what, text)) return;
  label = text;
  call.reply().Ok();
}

void ClientSetName(Call& call) { SetLabel(call, call.session().name, "Client names", call.arg(2)); }

void ClientSetInfo(Call& call) {
  const std::string_view what = call.arg(2);
  if (EqualsIgnoringCase(what, "lib-name")) {
    SetLabel(call, call.session().library_name, what, call.arg(3));
  } else if (EqualsIgnoringCase(what, "lib-ver")) {
    SetLabel(call, call.session().library_version, what, call.arg(3));
  } else {
    call.reply().Error(fmt::format("ERR Unrecognized option '{}'", what));
  }
}

void ClientReply(Call& call) {
  Session::Replies& replies = call.session().replies;
  if (EqualsIgnoringCase(call.arg(2), "on")) {
    replies = Session::Replies::kOn;
  } else if (EqualsIgnoringCase(call.arg(2), "off")) {
    replies = Session::Replies::kOff;
  } else if (EqualsIgnoringCase(call.arg(2), "skip")) {
    if (replies != Session::Replies::kOff) replies = Session::Replies::kSkipNext;
  } else {
    return call.reply().Error(kSyntaxError);
  }
  call.reply().Ok();
}

void ClientNoEvict(Call& call) {
  const bool on = EqualsIgnoringCase(call.arg(2), "on");
  if (!on && !EqualsIgnoringCase(call.arg(2), "off")) return call.reply().Error(kSyntaxError);
  call.session().no_evict = on;
  call.reply().Ok();
}

void ClientInfo(Call& call) {
  const std::int64_t steady_ms = call.services().clock.SteadyMillis();
  call.reply().Verbatim(sessions::Describe(call.session(), steady_ms) + "\n");
}

// A client must meet every condition that is set.
struct ClientFilter {
  std::vector<std::int64_t> ids;
  std::optional<std::string> type;  // In lower case.
  std::optional<std::string_view> address;
  std::optional<std::string_view> local_address;
  std::optional<std::string_view> user;
  std::optional<std::int64_t> connected_by_ms;
  std::optional<std::int64_t> spared_id;

  bool Matches(const Peer& peer, const Profile& profile) const {
    return (ids.empty() || std::ranges::count(ids, peer.id) > 0) && spared_id != peer.id &&
           (!type || type == profile.type()) && (!address || address == peer.address) &&
           (!local_address || local_address == peer.local_address) &&
           (!user || user == profile.user) &&
           (!connected_by_ms || peer.connected_ms <= connected_by_ms);
  }
};

// Adds one condition, or returns the error.
std::string AddCondition(const Call& call, std::string_view name, std::string_view value,
                         ClientFilter& filter) {
  const std::optional<std::int64_t> number = ParseInteger(value);
  if (name == "id") {
    if (number.value_or(0) < 1) return "ERR client-id should be greater than 0";
    filter.ids = {*number};
  } else if (name == "type") {
    filter.type = EqualsIgnoringCase(value, "slave") ? "replica" : ToLower(value);
    constexpr std::string_view kTypes[] = {"normal", "pubsub", "master", "replica"};
    if (std::ranges::count(kTypes, *filter.type) == 0) {
      return fmt::format("ERR Unknown client type '{}'", value);
    }
  } else if (name == "addr" || name == "laddr") {
    (name == "addr" ? filter.address : filter.local_address) = value;
  } else if (name == "user") {
    if (call.services().users.Find(value) == nullptr)
      return fmt::format("ERR No such user '{}'", value);
    filter.user = value;
  } else if (name == "maxage") {
    if (!number) return "ERR maxage is not an integer or out of range";
    if (*number < 1) return "ERR maxage should be greater than 0";
    const std::int64_t steady_ms = call.services().clock.SteadyMillis();
    filter.connected_by_ms = steady_ms - std::min(*number, steady_ms + 1) * 1000;
  } else if (name == "skipme" && EqualsIgnoringCase(value, "no")) {
    filter.spared_id.reset();
  } else if (name != "skipme" || !EqualsIgnoringCase(value, "yes")) {
    return std::string(kSyntaxError);
  }
  return "";
}

std::optional<ClientFilter> ReadListFilter(Call& call) {
  const resp::Arguments words = call.args().subspan(2);
  ClientFilter filter;
  if (words.size() == 2 && EqualsIgnoringCase(words[0], "type")) {
    const std::string error = AddCondition(call, "type", words[1], filter);
    if (!error.empty()) return Refuse(call, error);
  } else if (words.size() >= 2 && EqualsIgnoringCase(words[0], "id")) {
    for (const std::string_view word : words.subspan(1)) {
      const std::optional<std::int64_t> id = ParseInteger(word);
      if (!id) return Refuse(call, "ERR Invalid client ID");
      filter.ids.push_back(*id);
    }
  } else if (!words.empty()) {
    return Refuse(call, kSyntaxError);
  }
  return filter;
}

void ClientList(Call& call) {
  const std::optional<ClientFilter> filter = ReadListFilter(call);
  if (!filter) return;
  sessions::Publish(call.session());
  const std::int64_t steady_ms = call.services().clock.SteadyMillis();
  std::string lines;
  call.services().clients.ForEach([&](const Peer& peer, const Profile& profile) {
    if (filter->Matches(peer, profile)) lines += profile.Describe(peer, steady_ms) + "\n";
  });
  call.reply().Verbatim(lines);
}

int Kill(Call& call, const ClientFilter& filter) {
  return call.services().clients.KillIf(
      [&](const Peer& peer, const Profile& profile) { return filter.Matches(peer, profile); },
      &call.session());
}

void ClientKill(Call& call) {
  const resp::Arguments words = call.args().subspan(2);
  if (words.size() == 1) {
    if (Kill(call, {.address = words[0]}) == 0) return call.reply().Error("ERR No such client");
    return call.reply().Ok();
  }
  if (words.size() % 2 != 0) return call.reply().Error(kSyntaxError);
  ClientFilter filter{.spared_id = call.session().peer.id};
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const std::string error = AddCondition(call, ToLower(words[i]), words[i + 1], filter);
    if (!error.empty()) return call.reply().Error(error);
  }
  // The link to a primary is not in the list of clients.
  const bool cuts_link = filter.type == "master" && call.services().replication.role().CutLink();
  call.reply().Integer(Kill(call, filter) + (cuts_link ? 1 : 0));
}

// clang-format off
constexpr Command kClientCommands[] = {
    {.name = "client|id", .arity = 2,
     .flags = kNoScript, .handler = ClientId,
     .summary = "Gives this connection's number."},
    {.name = "client|setname", .syntax = "name", .arity = 3,
     .flags = kNoScript, .handler = ClientSetName,
     .summary = "Names this connection."},
    {.name = "client|getname", .arity = 2,
     .flags = kNoScript, .handler = ClientGetName,
     .summary = "Gives this connection's name."},
    {.name = "client|setinfo", .syntax = "<LIB-NAME name|LIB-VER version>", .arity = 4,
     .flags = kNoScript, .handler = ClientSetInfo,
     .summary = "Says which library this connection comes from."},
    {.name = "client|reply", .syntax = "<ON|OFF|SKIP>", .arity = 3,
     .flags = kNoScript | kNoMulti, .handler = ClientReply,
     .summary = "Turns replies on or off, or skips the next one."},
    {.name = "client|no-evict", .syntax = "<ON|OFF>", .arity = 3,
     .flags = kNoScript | kAdmin, .handler = ClientNoEvict,
     .summary = "Exempts this connection from maxmemory-clients, or ends that."},
    {.name = "client|info", .arity = 2,
     .flags = kNoScript, .handler = ClientInfo,
     .summary = "Describes this connection."},
    {.name = "client|list", .syntax = "[TYPE type|ID id [id ...]]", .arity = -2,
     .flags = kNoScript | kAdmin, .handler = ClientList,
     .summary = "Describes the connections, one on each line."},
    {.name = "client|kill",
     .syntax = "[address] [ID id] [TYPE type] [USER username] [ADDR address] [LADDR address] "
               "[MAXAGE seconds] [SKIPME <YES|NO>]",
     .arity = -3, .flags = kNoScript | kAdmin, .handler = ClientKill,
     .summary = "Closes the connection from an address, or those that meet every condition."},
};
// clang-format on

}  // namespace

Family ClientCommands() {
  return {"Clients", "connection", acl::kConnection, kClientCommands, kWhileLoading};
}

}  // namespace footfall::commands
