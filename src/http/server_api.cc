#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "http/info.h"
#include "http/routes.h"
#include "keyspace/slot.h"

namespace footfall::http {
namespace {

struct SlotUse {
  int slot = 0;
  std::size_t keys = 0;
  std::string example;
};

}  // namespace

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
  return JsonResponse({{"slots", rows}});
}

}  // namespace footfall::http
