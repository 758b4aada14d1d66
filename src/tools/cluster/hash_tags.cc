#include "tools/cluster/hash_tags.h"

#include <set>

#include "base/words.h"
#include "data/keyspace/slot.h"

namespace footfall::cluster_tool {
namespace {

absl::StatusOr<std::set<std::string>> FindUntagged(Nodes& nodes, const config::Address& server) {
  std::set<std::string> names;
  std::string cursor = "0";
  do {
    const auto page = nodes.Call(server, {"UV.SERIES", cursor, "COUNT", "1000"});
    if (!page.ok()) return page.status();
    if (page->elements.size() != 2) return Error("{} is not a Footfall server", server.ToString());
    cursor = page->elements[0].text;
    for (const remote::Reply& name : page->elements[1].elements) {
      if (keyspace::HashTagOf(name.text).empty()) names.insert(name.text);
    }
  } while (cursor != "0");
  return names;
}

absl::StatusOr<bool> HaveOnePolicy(Nodes& nodes, const config::Address& server,
                                   std::string_view one, std::string_view other) {
  const absl::StatusOr<remote::Reply> first = nodes.Call(server, {"UV.INFO", one});
  const auto second = first.ok() ? nodes.Call(server, {"UV.INFO", other}) : first;
  if (!second.ok()) return second.status();
  return first->Field("match") == second->Field("match");
}

}  // namespace

std::string WithHashTag(std::string_view series) {
  std::string name(series);
  std::erase_if(name, [](char c) { return c == '{' || c == '}'; });
  const std::size_t last = name.find_last_not_of(':');
  if (last == std::string::npos) return "{uv}" + name;
  name.insert(last + 1, "}");
  return name.insert(name.rfind(':', last) + 1, "{");
}

absl::Status CheckHashTags(Nodes& nodes, const config::Address& server, std::ostream& out) {
  const absl::StatusOr<std::set<std::string>> names = FindUntagged(nodes, server);
  if (!names.ok() || names->empty()) return names.status();
  std::string advice;
  for (const std::string& name : *names) {
    const std::string tagged = WithHashTag(name);
    out << "UV.RENAME " << QuoteWord(name) << ' ' << QuoteWord(tagged) << '\n';
    if (!advice.empty() || HaveOnePolicy(nodes, server, name, tagged).value_or(true)) continue;
    advice = fmt::format(" Some new names, such as {}, first need a policy like the old name's.",
                         QuoteWord(tagged));
  }
  return Error(
      "nothing was changed: in a cluster a series needs a hash tag, and {} {} none. Stop what "
      "writes to them, send the commands above, and have it go on with the new names.{} With "
      "--allow-untagged "
      "their days stay as plain keys instead, which no UV command can reach",
      names->size(), names->size() == 1 ? "has" : "have", advice);
}

}  // namespace footfall::cluster_tool
