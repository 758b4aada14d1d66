#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/reports/reader.h"
#include "data/series/live_policies.h"
#include "sketch/rows/ranking.h"

namespace footfall::series {

// UV.TOP: ranks the series that match a glob. The directory bounds how many visitors each can have,
// so only the few that have a chance are read.
class TopSeries {
 public:
  // It refers to the reader and the texts. Each series reads the period in its own time zone.
  TopSeries(const Reader& reader, const LivePolicies& policies, std::string_view glob,
            std::string_view period)
      : reader_(reader), glob_(glob), period_(period) {
    fixed_policies_.Replace(policies.Get());
  }

  // The period is untrusted. It fails with kUnavailable if a busy script has a shard.
  absl::Status FindCandidates(keyspace::ShardSet shards);
  // Series that the user may not read are left out. If one that lacks days is not among the lines,
  // it might have been, and so they are all partial.
  std::optional<Failure> Rank(rows::Ranking ranking, std::vector<rows::Line>& lines);

 private:
  struct Candidate {
    std::uint64_t most_registers;
    std::string name;
    const Query* query;  // That of its policy.
  };

  // Null if the series is not wanted.
  absl::StatusOr<const Query*> QueryFor(std::string_view name);
  absl::Status Consider(const keyspace::Prefix& prefix);
  absl::Status ConsiderLedger(const keyspace::Entry& entry);
  // Calls `visit` for each item of a table of that shard, and lets go of the lock now and then.
  template <typename FindTable, typename Visitor>
  absl::Status Walk(int shard, FindTable find_table, Visitor visit);
  // Empty if the series has nothing to show.
  std::optional<Failure> Read(const Candidate& candidate, std::optional<rows::Line>& line) const;

  const Reader& reader_;
  LivePolicies fixed_policies_;  // The real ones may change while no lock is held.
  PolicyView policies_{fixed_policies_};
  const std::string_view glob_;
  const std::string_view period_;
  std::map<std::size_t, Query> queries_;  // By the index of their policy.
  std::vector<Candidate> candidates_;
  // The series that have days in the period which have left their keys, and so may be lacking.
  std::map<std::string, const Query*> with_departures_;
};

}  // namespace footfall::series
