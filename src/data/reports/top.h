#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "data/reports/reader.h"
#include "data/series/live_policies.h"
#include "sketch/rows/ranking.h"

namespace footfall::series {

struct TopLines {
  std::vector<rows::Line> lines;
  // A series that lacks days is not among the lines, and might have been.
  bool is_in_doubt = false;
};

// The best of them all, which must be of different series. If that is in doubt, all are partial.
std::vector<rows::Line> JoinTops(std::vector<TopLines> tops, rows::Ranking ranking);

// UV.TOP: ranks the series that match a glob. The directory bounds how many visitors each can have,
// so only the few that have a chance are read.
class TopSeries {
 public:
  struct Scope {
    keyspace::ShardSet shards;
    const keyspace::SlotSet* slots = nullptr;  // Null for all.
  };

  // It refers to the reader and the texts. Each series reads the period in its own time zone.
  TopSeries(const Reader& reader, std::shared_ptr<const PolicyList> policies, std::string_view glob,
            std::string_view period, std::int64_t now_ms)
      : reader_(reader), glob_(glob), period_(period), now_ms_(now_ms) {
    fixed_policies_.Replace(std::move(policies));
  }

  // The period is untrusted. It fails with kUnavailable if a busy script has a shard.
  absl::Status FindCandidates(const Scope& scope);
  // Series that the user may not read are left out.
  std::optional<Failure> Rank(rows::Ranking ranking, TopLines& top);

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
  // Empty if the series has nothing to show.
  std::optional<Failure> Read(const Candidate& candidate, std::optional<rows::Line>& line) const;

  const Reader& reader_;
  LivePolicies fixed_policies_;  // The real ones may change while no lock is held.
  PolicyView policies_{fixed_policies_};
  const std::string_view glob_;
  const std::string_view period_;
  const std::int64_t now_ms_;
  const keyspace::SlotSet* slots_ = nullptr;
  std::map<std::size_t, Query> queries_;  // By the index of their policy.
  std::vector<Candidate> candidates_;
  // The series that have days in the period which have left their keys, and so may be lacking.
  std::map<std::string, const Query*> with_departures_;
};

}  // namespace footfall::series
