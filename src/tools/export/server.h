// What both kinds of export ask the server.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "data/series/query.h"
#include "tools/client/client.h"

namespace footfall::exporter {

using SeriesNames = std::set<std::string>;

// An error reply is a failure too.
absl::StatusOr<remote::Reply> Ask(importer::Client& client, const remote::Words& command);
absl::Status UnexpectedReply(const importer::Client& client, std::string_view command);

// The array after `name` in an array of names and values. Empty if there is none.
std::span<const remote::Reply> ListIn(const remote::Reply& map, std::string_view name);

// In a cluster, they are those of every group.
absl::StatusOr<SeriesNames> FindSeries(importer::Client& client, const std::string& glob);

// What is to be exported of one series.
struct Scope {
  // The days that a period such as `7d` has now, so that a midnight cannot move it between
  // commands.
  series::Period period;
  calendar::Day today;
  bool has_high_precision;
};
absl::StatusOr<Scope> AskForScope(importer::Client& client, std::string_view name,
                                  std::string_view period);
std::string Spelled(const series::Period& period);

}  // namespace footfall::exporter
