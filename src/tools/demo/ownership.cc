#include "tools/demo/ownership.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/str_split.h>

#include "base/numbers.h"
#include "base/text.h"
#include "tools/demo/sites.h"
#include "tools/export/server.h"
#include "tools/import/destination.h"

namespace footfall::demo {
namespace {

using exporter::Ask;
using importer::Client;

constexpr std::uint64_t kOwnFirstLine = 0x6f6d6564'6c6c6166;  // Stored, so it must never change.

// It names every key that it could inherit from a wider policy, but for the calendar's and the id
// key.
// clang-format off
constexpr std::string_view kSetPolicy[] = {
    "UV.POLICY", "SET", kSeriesGlob,
    "keep-days", "400", "keep-weeks", "none", "keep-months", "36", "all-time", "yes",
    "count-views", "yes", "precision", "high", "identity", "none",
    "keep-hours", "360", "keep-minutes", "180",
    "max-values", "none", "max-rows", "none"};
// clang-format on

struct FoundSeries {
  std::int64_t database;
  std::string name;
  bool is_own;
};

absl::StatusOr<bool> IsOwnSeries(Client& client, const std::string& name) {
  if (std::ranges::count(Sites(), name, &Site::series) == 0) return false;
  const auto info = Ask(client, {"UV.INFO", name});
  if (!info.ok()) return info.status();
  const auto first_day = calendar::ParseLabel(info->Field("first-day"), calendar::Unit::kDay);
  if (!first_day) return false;
  const importer::Options options = {.series = name, .server = client.endpoint()};
  const auto imported = importer::Destination(options).AskAbout(*first_day);
  if (!imported.ok()) return imported.status();
  return OwnBookmark(*first_day, imported->bookmarks).lines > 0;
}

// The client's own, and any other that has keys, if the user may know of them.
absl::StatusOr<std::set<std::int64_t>> DatabasesInUse(Client& client) {
  const auto info = client.Call({"INFO", "keyspace"});
  if (!info.ok()) return info.status();
  std::set<std::int64_t> databases = {client.endpoint().database};
  for (const absl::string_view line : absl::StrSplit(info->text, '\n')) {
    const std::string_view name(line.data(), std::min(line.find(':'), line.size()));
    if (const auto number = name.starts_with("db") ? ParseInteger(name.substr(2)) : std::nullopt)
      databases.insert(*number);
  }
  return databases;
}

// In every database, because a policy applies to them all.
absl::StatusOr<std::vector<FoundSeries>> FindSeriesOfPolicy(Client& client) {
  const auto databases = DatabasesInUse(client);
  if (!databases.ok()) return databases.status();
  std::vector<FoundSeries> found;
  for (const std::int64_t database : *databases) {
    importer::Endpoint endpoint = client.endpoint();
    endpoint.database = database;
    Client there(endpoint);
    const auto names = exporter::FindSeries(there, kSeriesGlob);
    if (!names.ok()) return names.status();
    for (const std::string& name : *names) {
      const absl::StatusOr<bool> is_own = IsOwnSeries(there, name);
      if (!is_own.ok()) return is_own.status();
      found.push_back({database, name, *is_own});
    }
  }
  return found;
}

}  // namespace

rows::Bookmark OwnBookmark(calendar::Day day, std::span<const rows::Bookmark> bookmarks) {
  const rows::Bookmark fresh = {.day = static_cast<std::uint32_t>(day.number()),
                                .first_line = kOwnFirstLine};
  const auto found = std::ranges::find(bookmarks, fresh.id(), &rows::Bookmark::id);
  return found == bookmarks.end() ? fresh : *found;
}

absl::Status Claim(Client& client) {
  const auto found = FindSeriesOfPolicy(client);
  if (!found.ok()) return found.status();
  if (const auto other = std::ranges::find(*found, false, &FoundSeries::is_own);
      other != found->end()) {
    return Error(
        "the demo needs the names {}, but {} in database {} is not its own; use another server, or "
        "move that series with UV.RENAME",
        kSeriesGlob, Quoted(other->name), other->database);
  }
  const auto info = Ask(client, {"UV.INFO", Sites().front().series()});
  if (!info.ok() || info->Field("match") == kSeriesGlob) return info.status();
  return Ask(client, {std::begin(kSetPolicy), std::end(kSetPolicy)}).status();
}

absl::Status Remove(Client& client, std::ostream& out) {
  const auto found = FindSeriesOfPolicy(client);
  if (!found.ok()) return found.status();
  std::size_t removed = 0;
  for (const auto& [database, name, is_own] : *found) {
    if (is_own && database == client.endpoint().database) {
      FOOTFALL_RETURN_IF_ERROR(Ask(client, {"UV.DEL", name, "all"}).status());
      ++removed;
    } else {
      out << fmt::format("Left {} in database {}{}.\n", Quoted(name), database,
                         is_own ? "" : ", which is not the demo's");
    }
  }
  bool removed_policy = false;
  if (removed == found->size()) {
    const auto reply = Ask(client, {"UV.POLICY", "DEL", kSeriesGlob});
    if (!reply.ok()) return reply.status();
    removed_policy = reply->text == "1";
  }
  out << fmt::format("Removed {} series{}.\n", removed,
                     removed_policy ? " and the demo's policy" : "");
  return absl::OkStatus();
}

}  // namespace footfall::demo
