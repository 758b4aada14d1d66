#include <algorithm>
#include <functional>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "base/numbers.h"
#include "http/routes.h"
#include "keyspace/slot.h"

namespace footfall::http {
namespace {

Json NumberOrText(const std::string& text) {
  const std::optional<std::int64_t> number = ParseInteger(text);
  return number ? Json(*number) : Json(text);
}

bool HasParts(std::string_view name) {
  const bool is_numbered = name.back() >= '0' && name.back() <= '9';
  return name.starts_with("cmdstat_") || name.starts_with("errorstat_") ||
         (is_numbered && (name.starts_with("db") || name.starts_with("slave")));
}

Json ReadParts(const std::string& text) {
  Json parts = Json::object();
  std::istringstream pairs(text);
  for (std::string name, value;
       std::getline(pairs, name, '=') && std::getline(pairs, value, ',');) {
    parts[name] = NumberOrText(value);
  }
  return parts;
}

struct SlotUse {
  int slot = 0;
  std::size_t keys = 0;
  std::string example;
};

}  // namespace

absl::StatusOr<Json> ReadInfo(Guest& guest) {
  absl::StatusOr<Json> info = guest.Call({"INFO", "everything"});
  if (!info.ok()) return info;
  std::istringstream lines(info->get<std::string>());
  *info = Json::object();
  for (std::string line; std::getline(lines >> std::ws, line, '\r');) {
    const std::size_t colon = line.find(':');
    if (colon == 0 || colon == std::string::npos) continue;
    const std::string name = line.substr(0, colon);
    (*info)[name] = (HasParts(name) ? ReadParts : NumberOrText)(line.substr(colon + 1));
  }
  return info;
}

Outcome GetServer(Guest& guest, const Request& /*request*/) {
  const absl::StatusOr<Json> info = ReadInfo(guest);
  if (!info.ok()) return info.status();
  return JsonResponse(*info);
}

Outcome GetSlots(Guest& guest, const Request& /*request*/) {
  constexpr std::size_t kShownSlots = 10;
  std::vector<SlotUse> slots(keyspace::kSlotCount);
  std::string cursor = "0";
  do {
    const absl::StatusOr<Json> step = guest.Call({"SCAN", cursor, "COUNT", "128"});
    if (!step.ok()) return step.status();
    cursor = (*step)[0];
    for (const Json& each : (*step)[1]) {
      const auto& key = each.get_ref<const std::string&>();
      if (!guest.user().MayAccess(key, acl::Access::kRead)) continue;  // SCAN itself lists all.
      SlotUse& use = slots[keyspace::SlotOf(key)];
      if (use.keys++ == 0) use = {keyspace::SlotOf(key), 1, key.substr(0, 200)};
    }
  } while (cursor != "0");

  std::ranges::stable_sort(slots, std::greater(), &SlotUse::keys);
  Json rows = Json::array();
  for (const SlotUse& use : std::span(slots).first(kShownSlots)) {
    if (use.keys > 0)
      rows.push_back({{"slot", use.slot}, {"keys", use.keys}, {"example", use.example}});
  }
  return JsonResponse(rows);
}

}  // namespace footfall::http
