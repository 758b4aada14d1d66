#include "server/relay/policy_errand.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"
#include "server/dispatch/routing.h"
#include "server/remote/answers.h"
#include "server/replication/replication.h"

namespace footfall::relay {
namespace {

constexpr std::chrono::seconds kPatienceForPolicies{5};
constexpr std::chrono::seconds kPatienceForChange{15};  // It may be held by a pause.
constexpr std::chrono::minutes kPatienceForApply{5};
// For a group that is in the middle of a handover.
constexpr std::chrono::milliseconds kWaitBetweenTries{50};
constexpr int kMostTries = 100;
constexpr int kMostStarts = 30;

class Errand : public std::enable_shared_from_this<Errand> {
 public:
  Errand(const dispatch::Services& services, Courier& courier, PolicyOrder order,
         std::function<void(Outcome)> done)
      : services_(services), courier_(courier), order_(std::move(order)), done_(std::move(done)) {}

  void Start() {
    parties_.clear();
    ListGroups();
    if (parties_.empty()) return done_({"CLUSTERDOWN This node has no slot map yet"});
    Round(
        {"PEER", "POLICIES", ""}, kPatienceForPolicies,
        [this](Party& party) { party.policies = ForOthers(*services_.catalogue.CopyOfStored()); },
        &Errand::Propose);
  }

 private:
  struct Party {
    bool is_in() const { return failure.empty(); }

    std::string group;
    std::optional<config::Address> primary;  // Empty if that is this node.
    bool owns_slots;
    std::string failure;  // It is asked nothing after one.
    bool takes_no_part = false;
    remote::Reply reply;
    StoredPolicies policies;
    std::int64_t changed_keys = 0;
  };

  // This node's own comes first, since its policy is the one to build on in a dispute.
  void ListGroups() {
    const std::shared_ptr<const cluster::Layout> layout = services_.cluster.layout();
    const std::optional<config::Address> followed = services_.replication.role().status().primary;
    for (std::size_t index = 0; index < layout->map().groups().size(); ++index) {
      const cluster::Group& group = layout->map().groups()[index];
      const bool is_own = layout->IsOwnGroup(index);
      Party party{group.name, layout->PrimaryOf(index).address, group.slots.any()};
      if (party.primary == layout->own_address) party.primary = followed;
      parties_.insert(is_own ? parties_.begin() : parties_.end(), std::move(party));
    }
  }

  void Round(const std::vector<std::string>& command, std::chrono::milliseconds patience,
             const std::function<void(Party&)>& here, void (Errand::*next)()) {
    unanswered_ = 1;
    for (Party& party : parties_) {
      if (!party.is_in() || !party.primary) continue;
      ++unanswered_;
      courier_.Ask(*party.primary, command, patience,
                   [self = shared_from_this(), &party, next](const remote::Peers::Answer& answer) {
                     party.failure = remote::FailureOf(answer);
                     party.takes_no_part = remote::TakesNoPart(answer);
                     if (party.is_in()) party.reply = *answer;
                     if (--self->unanswered_ == 0) std::invoke(next, *self);
                   });
    }
    for (Party& party : parties_) {
      if (party.is_in() && !party.primary) here(party);
    }
    if (--unanswered_ == 0) std::invoke(next, *this);
  }

  void Round(Step step, void (Errand::*next)()) {
    const auto here = [&](Party& party) {
      Outcome outcome = courier_.WithOwnPolicies(
          [&](OwnPolicies& own) { return own.Run(step, proposed_, order_.match); });
      party.failure = std::move(outcome.error);
      party.changed_keys = outcome.count.value_or(0);
    };
    Round({"PEER", std::string(NameOf(step)), order_.match, proposed_.Encode()},
          step == Step::kApply ? kPatienceForApply : kPatienceForChange, here, next);
  }

  // False if no group with slots has told its policies.
  bool GatherPolicies() {
    bool has_any = false;
    for (Party& party : parties_) {
      if (party.is_in() && party.primary) {
        absl::StatusOr<StoredPolicies> told = StoredPolicies::Decode(party.reply.Field("policies"));
        party.failure = Message(told.status());
        if (told.ok()) party.policies = *std::move(told);
      }
      if (!party.is_in() || !party.owns_slots) continue;
      proposed_ = std::exchange(has_any, true) ? Merged(std::move(proposed_), party.policies)
                                               : party.policies;
    }
    // A policy that only some groups have is there to be changed or removed.
    for (const Party& party : parties_) {
      const calendar::Policy* theirs = party.policies.Find(order_.match);
      if (party.owns_slots && theirs != nullptr && proposed_.Find(order_.match) == nullptr &&
          !Yields(party.policies, proposed_, order_.match)) {
        proposed_.Put(*theirs);
      }
    }
    return has_any;
  }

  // A dispute that the order would decide without naming it. APPLY needs one policy for its glob,
  // and a new glob must come out the same from each group's wider one.
  std::optional<Outcome> RefusalOfDispute() const {
    const bool is_new = order_.kind == PolicyOrder::kSet && proposed_.Find(order_.match) == nullptr;
    if (!is_new && order_.kind != PolicyOrder::kApply) return std::nullopt;
    const auto result_in = [&](StoredPolicies policies) -> std::optional<calendar::Policy> {
      if (order_.Edit(policies)) return std::nullopt;
      return *policies.Find(order_.match);
    };
    const std::optional<calendar::Policy> wanted = result_in(proposed_);
    for (const Party& party : parties_) {
      if (!wanted || !party.is_in() || !party.owns_slots) continue;
      const StoredPolicies theirs = Merged(party.policies, proposed_);
      if (result_in(theirs) == wanted) continue;
      const calendar::Policy* disputed = proposed_.FindNearest(order_.match);
      const calendar::Policy* same = disputed != nullptr ? theirs.Find(disputed->match) : nullptr;
      if (disputed == nullptr || (same != nullptr && *same == *disputed))
        disputed = theirs.FindNearest(order_.match);
      return Outcome{fmt::format(
          "ERR Nothing has changed, because the groups differ on the policy for {}; settle that "
          "first, and see CLUSTER POLICIES",
          Quoted(disputed != nullptr ? disputed->match : order_.match))};
    }
    return std::nullopt;
  }

  void Propose() {
    if (!GatherPolicies()) return done_(NobodyTookIt());
    if (std::optional<Outcome> refusal = RefusalOfDispute()) return done_(*std::move(refusal));
    if (std::optional<Outcome> outcome = order_.Edit(proposed_)) {
      // A DEL that starts again may find its own work.
      return done_(has_offered_ && outcome->error.empty() ? order_.Success(0) : *outcome);
    }
    if (order_.kind == PolicyOrder::kApply) return Round(Step::kApply, &Errand::Conclude);
    changes_identity_ = std::ranges::any_of(parties_, [&](const Party& party) {
      return party.is_in() && party.owns_slots && order_.ChangesIdentity(party.policies, proposed_);
    });
    for (const Party& party : parties_) {
      if (party.is_in() && party.owns_slots) Overrule(proposed_, party.policies, order_.match);
    }
    if (!StampChange(proposed_, order_.match, services_.clock.NowMillis()))
      return done_({std::string(kNoHigherStamp)});
    Round(Step::kCheck, &Errand::Commit);
  }

  // Another node's change to the glob has come between. The wait is random, so that one gets ahead.
  void StartAgain(const Party& overtaken) {
    if (++starts_ == kMostStarts) return done_({overtaken.failure});
    const auto longest_ms = static_cast<std::uint64_t>(starts_ * kWaitBetweenTries.count());
    courier_.PostAfter(
        std::chrono::milliseconds(static_cast<std::int64_t>(RandomNumber() % longest_ms)),
        [self = shared_from_this()] { self->Start(); });
  }

  void Commit() {
    if (const Party* overtaken = FindFailure(kOvertaken)) return StartAgain(*overtaken);
    if (const Party* refuser = FindRefuser()) return done_({refuser->failure});
    if (const Party* absent = FindAbsent(); absent != nullptr && changes_identity_) {
      return done_({fmt::format(
          "CLUSTERDOWN Nothing has changed, because group {} cannot be asked whether its series "
          "may change their identity: {}",
          absent->group, absent->failure)});
    }
    has_offered_ = true;
    Round(Step::kTake, &Errand::TryAgainIfAsked);
  }

  // To take a change twice does no harm.
  void TryAgainIfAsked() {
    if (const Party* overtaken = FindFailure(kOvertaken)) return StartAgain(*overtaken);
    const auto asks = [](const Party& party) { return party.failure.starts_with("TRYAGAIN"); };
    if (++tries_ >= kMostTries || std::ranges::none_of(parties_, asks)) return Conclude();
    for (Party& party : parties_) {
      if (asks(party)) party.failure.clear();
    }
    courier_.PostAfter(kWaitBetweenTries, [self = shared_from_this()] {
      self->Round(Step::kTake, &Errand::TryAgainIfAsked);
    });
  }

  void Conclude() {
    std::int64_t changed_keys = 0;
    bool is_taken = false;
    for (const Party& party : parties_) {
      if (!party.is_in()) continue;
      is_taken |= party.owns_slots;
      changed_keys +=
          party.primary ? ParseInteger(party.reply.text).value_or(0) : party.changed_keys;
    }
    if (!is_taken) return done_(NobodyTookIt());
    // A series has had its first visit since the check, or APPLY has found a change not taken.
    if (const Party* refuser = FindRefuser()) {
      return done_({fmt::format("{}. Only group {} is known to refuse; see CLUSTER POLICIES",
                                refuser->failure, refuser->group)});
    }
    if (const Party* absent = FindAbsent();
        absent != nullptr && order_.kind == PolicyOrder::kApply) {
      return done_(
          {fmt::format("CLUSTERDOWN The groups that answered have applied it, but send it again "
                       "for group {}: {}",
                       absent->group, absent->failure)});
    }
    for (const Party& party : parties_) {
      if (party.is_in()) continue;
      spdlog::warn("UV.POLICY for {} has not reached group {}: {}", Quoted(order_.match),
                   party.group, party.failure);
    }
    done_(order_.Success(changed_keys));
  }

  const Party* FindRefuser() const { return FindFailure("IDENTITY"); }

  const Party* FindFailure(std::string_view code) const {
    const auto found = std::ranges::find_if(parties_, [&](const Party& party) {
      return party.owns_slots && party.failure.starts_with(code);
    });
    return found != parties_.end() ? &*found : nullptr;
  }

  const Party* FindAbsent() const {
    const auto found = std::ranges::find_if(parties_, [](const Party& party) {
      return party.owns_slots && !party.is_in() && !party.takes_no_part;
    });
    return found != parties_.end() ? &*found : nullptr;
  }

  Outcome NobodyTookIt() const {
    const Party* absent = FindAbsent();
    if (absent == nullptr && parties_.front().primary)
      return {std::string(dispatch::kReadOnlyReplica)};
    if (absent == nullptr) absent = &*std::ranges::find(parties_, true, &Party::owns_slots);
    if (!absent->primary) return {absent->failure};
    return {fmt::format("CLUSTERDOWN No group has confirmed it. Group {}: {}", absent->group,
                        absent->failure)};
  }

  const dispatch::Services& services_;
  Courier& courier_;
  const PolicyOrder order_;
  const std::function<void(Outcome)> done_;
  std::vector<Party> parties_;
  std::size_t unanswered_ = 0;
  StoredPolicies proposed_;
  int tries_ = 0;
  int starts_ = 0;
  bool has_offered_ = false;
  bool changes_identity_ = false;
};

}  // namespace

void StartErrand(const dispatch::Services& services, Courier& courier, PolicyOrder order,
                 std::function<void(Outcome)> done) {
  std::make_shared<Errand>(services, courier, std::move(order), std::move(done))->Start();
}

}  // namespace footfall::relay
