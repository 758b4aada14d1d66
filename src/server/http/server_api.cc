#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <absl/strings/numbers.h>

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

}  // namespace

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
