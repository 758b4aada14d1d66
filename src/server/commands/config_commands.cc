#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "base/glob.h"
#include "base/text.h"
#include "data/persistence/persistence.h"
#include "server/acl/users.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/commands/reply_later.h"
#include "server/config/config_file.h"
#include "server/config/table.h"
#include "server/dispatch/permissions.h"
#include "server/failover/coordinator.h"
#include "server/replication/replication.h"
#include "server/sessions/registry.h"

namespace footfall::commands {
namespace {

using config::Setting;

// ACL LIST shows the users as they are now, and without their passwords.
bool IsVisibleToConfig(const Setting& setting) { return setting.name != "user"; }

// Tools join `dir` and `dbfilename` to find the snapshot, from wherever they run.
std::string ShownValue(const Setting& setting, const config::Settings& settings) {
  if (setting.name == "databases" && settings.cluster_enabled) return "1";  // As Redis says.
  if (setting.name != "dir") return setting.Print(settings);
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(settings.dir, error);
  return error ? settings.dir : path.string();
}

// As in Redis, a name that was asked for in full comes back in the client's spelling.
std::optional<std::string_view> MatchSettingName(std::string_view name, resp::Arguments patterns) {
  if (name.empty()) return {};
  for (const std::string_view pattern : patterns) {
    if (EqualsIgnoringCase(pattern, name)) return pattern;
    if (GlobMatches(ToLower(pattern), name)) return name;
  }
  return {};
}

void ConfigGet(Call& call) {
  std::vector<std::pair<std::string_view, const Setting*>> found;
  for (const Setting& setting : config::AllSettings()) {
    if (!IsVisibleToConfig(setting)) continue;
    for (const std::string_view name : {setting.name, setting.alias}) {
      if (const auto shown = MatchSettingName(name, call.args().subspan(2))) {
        found.emplace_back(*shown, &setting);
      }
    }
  }
  call.reply().Map(found.size());
  for (const auto& [name, setting] : found) {
    call.reply().Bulk(name);
    call.reply().Bulk(ShownValue(*setting, call.settings()));
  }
}

absl::Status ConfigSetFailure(std::string_view name, std::string_view reason) {
  return Error("CONFIG SET failed (possibly related to argument '{}') - {}", name, reason);
}

// A name may be the rest of an earlier secret that has a space, or be joined to its own value.
absl::Status UnknownSetting(std::string_view name, const config::Names& assigned) {
  const bool follows_secret = std::ranges::any_of(
      assigned, [](std::string_view other) { return config::FindSetting(other)->field.is_secret; });
  const std::string_view shown = name.substr(0, follows_secret ? 0 : name.find_first_of(" =:"));
  return Error("Unknown option or number of arguments for CONFIG SET - '{}{}'{}", shown,
               shown == name ? "" : "...",
               follows_secret ? fmt::format(" (name number {})", assigned.size() + 1) : "");
}

absl::Status Assign(const Call& call, std::string_view name, std::string_view value,
                    config::Settings& settings, config::Names& assigned) {
  const Setting* setting = config::FindSetting(name);
  if (setting == nullptr || !IsVisibleToConfig(*setting)) return UnknownSetting(name, assigned);
  if (setting->change == config::Change::kNever) {
    return ConfigSetFailure(name, "can't set immutable config");
  }
  // Any administrator may repeat a path, which is how a renewed certificate is loaded.
  if (setting->change == config::Change::kProtected && value != setting->Print(settings) &&
      !IsPermitted(settings.enable_protected_configs, call.session())) {
    return ConfigSetFailure(name, "can't set protected config");
  }
  if (!assigned.insert(setting->name).second) return ConfigSetFailure(name, "duplicate parameter");
  if (setting->Parse(value, settings).ok()) return absl::OkStatus();
  return ConfigSetFailure(name, "argument must be " + setting->field.expected);
}

absl::Status AssignAll(const Call& call, resp::Arguments pairs, config::Settings& settings) {
  config::Names assigned;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    FOOTFALL_RETURN_IF_ERROR(Assign(call, pairs[i], pairs[i + 1], settings, assigned));
  }
  const absl::Status applied = call.services().settings.Apply(settings, assigned);
  if (!applied.ok()) return ConfigSetFailure(pairs[0], Message(applied));

  // These come last, as they cannot fail.
  acl::Users& users = call.services().users;
  if (assigned.contains("requirepass")) users.SetDefaultPassword(settings.requirepass);
  users.SetAllChannelsByDefault(settings.acl_pubsub_all_channels);
  return absl::OkStatus();
}

// A name that is unknown may be a misspelt secret's, and any word may be in the wrong place.
bool MayHoldSecret(resp::Arguments pairs) {
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    const Setting* setting = config::FindSetting(pairs[i]);
    if (setting == nullptr || setting->field.is_secret) return true;
  }
  return false;
}

bool Assigns(resp::Arguments pairs, std::string_view name) {
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (EqualsIgnoringCase(pairs[i], name)) return true;
  }
  return false;
}

// OK means that the log holds the data, unless it comes from a transaction, which cannot wait.
void SwitchLog(Call& call) {
  persistence::Rewriter& rewriter = call.services().persistence.rewriter();
  if (call.origin() != Origin::kClient) {
    rewriter.FollowSettings([](const absl::Status&) {});
    return call.reply().Ok();
  }
  rewriter.FollowSettings([reply = ReplyLater(call)](const absl::Status& status) {
    reply(status.ok() ? ""
                      : fmt::format("ERR The log is not on, and will be tried again while "
                                    "appendonly is yes: {}",
                                    Message(status)));
  });
}

void ConfigSet(Call& call) {
  const resp::Arguments pairs = call.args().subspan(2);
  if (!MayHoldSecret(pairs)) call.RevealArguments();
  if (pairs.size() % 2 != 0) return call.reply().Error(kSyntaxError);
  const absl::Status status = call.services().settings.Update(
      [&](config::Settings& settings) { return AssignAll(call, pairs, settings); });
  if (!status.ok()) return call.reply().Error(fmt::format("ERR {}", Message(status)));
  Assigns(pairs, "appendonly") ? SwitchLog(call) : call.reply().Ok();
}

void ConfigResetStat(Call& call) {
  call.services().statistics.Reset();
  call.services().keyspace.ResetRemovalCounts();
  call.services().replication.feed().ResetCounts();
  call.services().clients.ResetCounts();
  call.reply().Ok();
}

void ConfigRewrite(Call& call) {
  const Services& services = call.services();
  if (services.config_file.path().empty() && !services.cluster.enabled()) {
    return call.reply().Error("ERR The server is running without a config file");
  }
  const absl::Status status = services.failover.role().Store();
  if (status.ok()) return call.reply().Ok();
  call.reply().Error(fmt::format("ERR Rewriting config file: {}", Message(status)));
}

// clang-format off
constexpr Command kConfigCommands[] = {
    {.name = "config|get", .syntax = "parameter [parameter ...]", .arity = -3,
     .flags = kAdmin | kNoScript | kWhileLoading, .handler = ConfigGet,
     .summary = "Gives the settings whose names match any of the patterns."},
    {.name = "config|set", .syntax = "parameter value [parameter value ...]", .arity = -4,
     .flags = kAdmin | kNoScript | kSecret, .handler = ConfigSet,
     .summary = "Changes all of the settings, or none, until the next start."},
    {.name = "config|resetstat", .arity = 2,
     .flags = kAdmin | kNoScript | kAllShards, .handler = ConfigResetStat,
     .summary = "Sets the counts of commands, errors, connections, traffic, and expired and "
                "evicted keys in INFO to zero."},
    {.name = "config|rewrite", .arity = 2,
     .flags = kAdmin | kNoScript, .handler = ConfigRewrite,
     .summary = "Stores the role, and what CONFIG SET has changed, for the next start. Comments in "
                "the file stay."},
};
// clang-format on

}  // namespace

Family ConfigCommands() { return {"Settings", "server", 0, kConfigCommands}; }

}  // namespace footfall::commands
