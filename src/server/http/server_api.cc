#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <system_error>
#include <variant>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "base/numbers.h"
#include "data/keyspace/slot.h"
#include "server/http/routes.h"

namespace footfall::http {
namespace {

struct SlotUse {
  int slot = 0;
  std::size_t keys = 0;
  std::string example;
};

// Text that spells a number, as INFO's decimals do, is a number too.
Json ToJson(const resp::InfoValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    if (const std::optional<std::int64_t> number = ParseInteger(*text)) return *number;
    double decimal = 0;
    if (text->find('.') != std::string::npos && absl::SimpleAtod(*text, &decimal)) return decimal;
  }
  return std::visit([](const auto& plain) { return Json(plain); }, value);
}

Json FindProgram() {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", error);
  // The kernel adds that once a newer build has taken its place.
  return error ? Json() : Json(std::string(absl::StripSuffix(path, " (deleted)")));
}

// INFO gives the time of the start until there has been a save, as Redis's does. The file knows.
Json DescribeSnapshot(const config::Settings& settings) {
  const auto path = std::filesystem::path(settings.dir) / settings.dbfilename;
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return nullptr;
  return {{"time", file.st_mtime}, {"bytes", file.st_size}};
}

}  // namespace

// It runs no command, so that it answers every user, and waits for no lock that a script holds.
Outcome GetStatus(LocalClient& client, const Request& /*request*/) {
  const config::Settings& settings = client.settings();
  const std::optional<std::string> problem = client.HealthProblem();
  const bool is_replica = client.role().is_replica();
  const bool has_port = settings.port != 0 || settings.tls_port != 0;
  return JsonResponse(
      {{"problem", problem ? Json(*problem) : Json()},
       {"replica", is_replica},
       {"link-down", is_replica && !client.role().is_link_up()},
       {"cluster", settings.cluster_enabled},
       {"port", settings.port},
       {"tls-port", settings.tls_port},
       {"needs-certificate", settings.tls_auth_clients == config::ClientCertificates::kRequired},
       {"unixsocket", has_port ? Json() : Json(settings.unixsocket)},
       {"user", client.user().name()},
       {"needs-password", client.user().has_password()}});
}

Outcome GetFiles(LocalClient& client, const Request& /*request*/) {
  FOOTFALL_RETURN_IF_ERROR(client.Call({"INFO", "persistence"}).status());  // For its permission.
  return JsonResponse(
      {{"program", FindProgram()}, {"snapshot", DescribeSnapshot(client.settings())}});
}

Outcome GetServer(LocalClient& client, const Request& /*request*/) {
  const absl::StatusOr<resp::InfoFields> info = client.Info();
  if (!info.ok()) return info.status();
  Json object;
  for (const resp::InfoField& field : info->all()) {
    if (field.parts.empty()) object[field.name] = ToJson(field.value);
    for (const auto& [name, value] : field.parts) object[field.name][name] = ToJson(value);
  }
  return JsonResponse(object);
}

Outcome GetSlots(LocalClient& client, const Request& /*request*/) {
  constexpr std::size_t kShownSlots = 10;
  std::vector<SlotUse> slots(keyspace::kSlotCount);
  const auto count = [&](const std::string& key) {
    if (!client.user().MayAccess(key, acl::Access::kRead)) return;  // SCAN itself lists all.
    const int slot = keyspace::SlotOf(key);
    if (slots[slot].keys++ == 0) slots[slot] = {slot, 1, key.substr(0, 200)};
  };
  FOOTFALL_RETURN_IF_ERROR(client.Scan({"SCAN", "0", "COUNT", "128"}, count));

  std::ranges::stable_sort(slots, std::greater(), &SlotUse::keys);
  Json rows = Json::array();
  for (const SlotUse& use : std::span(slots).first(kShownSlots)) {
    if (use.keys > 0)
      rows.push_back({{"slot", use.slot}, {"keys", use.keys}, {"example", use.example}});
  }
  return JsonResponse({{"slots", rows}});
}

}  // namespace footfall::http
