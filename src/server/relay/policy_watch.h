#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "server/dispatch/services.h"
#include "server/relay/courier.h"

namespace footfall::relay {

// Asks the primary of each other group for its policies, twice a second. A primary takes what is
// later there, and every node notes what still differs. Nobody asks a group that has no slots, and
// that takes another's policies whole.
//
// An answer with no change that this node lacks gives this node a *lease*, and days expire by their
// policies only until the first of the groups' leases ends. So a node that is down, cut off or
// unable to write cannot lose days that a later policy keeps.
class PolicyWatch {
 public:
  // This node's policies as PEER POLICIES gives them.
  struct Offer {
    std::shared_ptr<const StoredPolicies> stored;
    std::string text;
    std::string digest;
  };

  PolicyWatch(const dispatch::Services& services, Courier& courier)
      : services_(services), courier_(courier) {}

  // These two need the courier's thread. Call it several times a second.
  void Tick();
  bool awaits_answers() const;

  // Any thread may call these.
  std::shared_ptr<const Offer> CurrentOffer() const;
  std::int64_t lease_end_ms() const { return lease_end_ms_; }
  // A sentence for each.
  std::vector<std::string> Disagreements() const;

 private:
  // What a group last said, if it answers.
  struct Report {
    std::shared_ptr<const StoredPolicies> policies;
    std::string digest;
    std::shared_ptr<const StoredPolicies> own;  // As they were after that answer.
    int repeats = 0;                            // Answers since either changed.
    std::string refusal;                        // Why this node has not taken all that is later.
  };
  struct Poll {
    bool is_open = false;
    bool takes_no_part = false;
    std::int64_t next_ms = 0;
  };

  struct Lease {
    std::int64_t end_ms = 0;
    std::int64_t renewed_steady_ms;
    bool has_warned = false;
  };

  void Ask(const std::string& group, const config::Address& primary);
  void OnAnswer(const std::string& group, const StoredPolicies* own_when_asked,
                const remote::Reply& reply);
  std::string Take(const std::string& group, const StoredPolicies& other,
                   const StoredPolicies* own_when_asked);
  bool HasAllChangesOf(const std::string& group) const;
  void RenewLease(const std::string& group, std::int64_t end_ms);
  void PublishLease();
  bool IsModel(const std::string& group, const cluster::Layout& layout) const;
  std::map<std::string, Report> reports() const;
  void Forget(const std::string& group);
  void LogLapsedLeases();
  void LogDisagreements();

  const dispatch::Services& services_;
  Courier& courier_;
  std::map<std::string, Poll> polls_;    // By group.
  std::map<std::string, Lease> leases_;  // Of the groups that are asked.
  std::atomic<std::int64_t> lease_end_ms_ = INT64_MAX;
  bool has_news_ = false;
  std::set<std::string> logged_;

  mutable std::mutex mutex_;  // A leaf, for these two.
  std::map<std::string, Report> reports_;
  mutable std::shared_ptr<const Offer> offer_;
};

}  // namespace footfall::relay
