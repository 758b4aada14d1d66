#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/dispatch/worker.h"
#include "server/relay/policy_merge.h"
#include "server/relay/policy_order.h"

namespace footfall::relay {

// What each group is asked to do for a change to one glob. Each comes with all the policies.
enum class Step { kCheck, kTake, kApply };

// How a refusal starts if the glob has had a change that the proposed one does not build on.
inline constexpr std::string_view kOvertaken = "CONFLICT";
inline constexpr std::string_view kNoHigherStamp =
    "ERR The policies have the highest stamp that there is, so nothing can change them";

// The subcommand of PEER.
std::string_view NameOf(Step step);

// Changes this server's policies, unless it may not write at present. It needs every shard lock,
// and leaves the last record in the worker's journal for the caller to commit.
class OwnPolicies {
 public:
  // With `commits`, a change to many series is logged as many records.
  OwnPolicies(dispatch::Worker& worker, const keyspace::Context& context, bool commits)
      : worker_(worker),
        catalogue_(worker.services.catalogue),
        context_(context),
        commits_(commits) {}

  // Outside a cluster, or where the others cannot be asked first. They then fetch the change.
  Outcome Obey(const PolicyOrder& order);

  // It fails if that glob's change cannot be made. Only kApply counts anything.
  Outcome Run(Step step, const StoredPolicies& proposed, std::string_view match);

  // Takes all that it can of what is later there, and tells why it has left any.
  Outcome CatchUp(const StoredPolicies& other);
  // Replaces them all.
  Outcome Adopt(const StoredPolicies& other);

 private:
  const StoredPolicies& stored() const { return catalogue_.stored_policies(); }
  // These give an error reply, or "".
  std::string RefusalOfWrite();
  std::string RefusalInCluster(const PolicyOrder& order, const StoredPolicies& changed) const;
  std::string RefusalOfStamps(const StoredPolicies& changed) const;
  std::string RefusalOfRemoval(const StoredPolicies& changed) const;
  std::string Check(const StoredPolicies& changed) const;
  std::string Store(StoredPolicies changed);

  std::int64_t Apply(std::string_view match);
  void AfterSeries();

  dispatch::Worker& worker_;
  series::Catalogue& catalogue_;
  const keyspace::Context context_;
  const bool commits_;
};

// Whether the map gives any to this node's group.
bool OwnsSlots(const cluster::Layout& layout);

}  // namespace footfall::relay
