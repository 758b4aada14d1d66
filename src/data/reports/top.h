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
  // Series that the user may not read are left out.
  std::optional<Failure> RankInto(rows::Ranking& ranking);

 private:
  struct Candidate {
    std::uint64_t most_registers;
    std::string name;
    const Query* query;  // That of its policy.
  };

  absl::Status Consider(const keyspace::Prefix& prefix, bool may_have_ledger);

  const Reader& reader_;
  LivePolicies fixed_policies_;  // The real ones may change while no lock is held.
  PolicyView policies_{fixed_policies_};
  const std::string_view glob_;
  const std::string_view period_;
  std::map<std::size_t, Query> queries_;  // By the index of their policy.
  std::vector<Candidate> candidates_;
};

}  // namespace footfall::series
