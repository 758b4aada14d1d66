#include "server/relay/policy_watch.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/sha1.h"
#include "base/text.h"
#include "base/words.h"
#include "data/series/policy_text.h"
#include "server/remote/answers.h"
#include "server/replication/replication.h"

namespace footfall::relay {
namespace {

constexpr std::int64_t kPollPeriodMs = 400;
constexpr std::chrono::seconds kPatienceForPoll{5};
// As long as UV.POLICY waits for a silent group, whose lease has therefore ended by the reply.
constexpr std::int64_t kLeaseMs = 5'000;
constexpr std::int64_t kLapseWorthAWarningMs = 15'000;
// A change is on its way for a moment. After this many answers it is taken to be stuck.
constexpr int kRepeatsUntilStuck = 4;
// To find that a change is still refused takes a look at every series.
constexpr int kRepeatsBetweenTries = 20;

std::string KeysIn(const StoredPolicies& policies, std::string_view match) {
  const calendar::Policy* policy = policies.Find(match);
  if (policy == nullptr) return "none";
  return series::PolicyLine(*policy).substr(QuoteWord(match).size() + 1);
}

}  // namespace

void PolicyWatch::Tick() {
  const std::shared_ptr<const cluster::Layout> layout = services_.cluster.layout();
  std::set<std::string> watched;
  for (std::size_t index = 0; layout->self && index < layout->map().groups().size(); ++index) {
    const cluster::Group& group = layout->map().groups()[index];
    if (layout->IsOwnGroup(index) || group.slots.none()) continue;
    watched.insert(group.name);
    leases_.insert({group.name, {.renewed_steady_ms = services_.clock.SteadyMillis()}});
    const Poll& poll = polls_[group.name];
    if (!poll.is_open && services_.clock.SteadyMillis() >= poll.next_ms)
      Ask(group.name, layout->PrimaryOf(index).address);
  }
  for (const auto& [group, report] : reports()) {
    if (!watched.contains(group)) Forget(group);
  }
  std::erase_if(leases_, [&](const auto& each) { return !watched.contains(each.first); });
  PublishLease();
  LogLapsedLeases();
  if (std::exchange(has_news_, false)) LogDisagreements();
}

bool PolicyWatch::awaits_answers() const {
  return std::ranges::any_of(polls_, [](const auto& each) { return each.second.is_open; });
}

void PolicyWatch::Ask(const std::string& group, const config::Address& primary) {
  polls_[group].is_open = true;
  courier_.Ask(primary, {"PEER", "POLICIES", reports()[group].digest}, kPatienceForPoll,
               [this, group, primary, asked_ms = services_.clock.NowMillis(),
                own = services_.catalogue.CopyOfStored()](const remote::Peers::Answer& answer) {
                 Poll& poll = polls_[group];
                 const bool is_left_alone = remote::TakesNoPart(answer);
                 if (is_left_alone && !poll.takes_no_part)
                   remote::WarnThatItTakesNoPart(primary, "Policies", answer);
                 poll = {.takes_no_part = is_left_alone,
                         .next_ms = services_.clock.SteadyMillis() +
                                    (is_left_alone ? remote::kLeaveAloneMs : kPollPeriodMs)};
                 remote::FailureOf(answer).empty() ? OnAnswer(group, own.get(), *answer)
                                                   : Forget(group);
                 if (is_left_alone) {
                   RenewLease(group, asked_ms + remote::kLeaveAloneMs + kLeaseMs);
                 } else if (HasAllChangesOf(group)) {
                   RenewLease(group, asked_ms + kLeaseMs);
                 }
               });
}

bool PolicyWatch::HasAllChangesOf(const std::string& group) const {
  const Report report = reports()[group];
  if (report.policies == nullptr) return false;
  const StoredPolicies& own = *report.own;
  const StoredPolicies& other = *report.policies;
  // Groups may have had different policies from the start, which is no change.
  const auto is_in_dispute = [&](const std::string& match) {
    return other.StampOf(match) != 0 && !Yields(other, own, match);
  };
  return Merged(own, other) == own &&
         std::ranges::none_of(DifferingGlobs(own, other), is_in_dispute);
}

void PolicyWatch::RenewLease(const std::string& group, std::int64_t end_ms) {
  const auto lease = leases_.find(group);
  if (lease == leases_.end()) return;
  if (lease->second.has_warned) spdlog::info("The policies agree with group {} again", group);
  lease->second = {end_ms, services_.clock.SteadyMillis()};
  PublishLease();
}

void PolicyWatch::PublishLease() {
  std::int64_t end_ms = INT64_MAX;
  for (const auto& [group, lease] : leases_) end_ms = std::min(end_ms, lease.end_ms);
  lease_end_ms_ = end_ms;
}

void PolicyWatch::LogLapsedLeases() {
  for (auto& [group, lease] : leases_) {
    if (lease.has_warned ||
        services_.clock.SteadyMillis() - lease.renewed_steady_ms < kLapseWorthAWarningMs ||
        services_.catalogue.CopyOfStored()->in_force.empty())
      continue;
    lease.has_warned = true;
    spdlog::warn(
        "Group {} does not answer, or has a change of policy that this node has not taken. Until "
        "that is settled, days and roll-ups stay past their policy's expiry time",
        group);
  }
}

void PolicyWatch::OnAnswer(const std::string& group, const StoredPolicies* own_when_asked,
                           const remote::Reply& reply) {
  Report report = reports()[group];
  if (reply.Field("digest") != report.digest) {
    absl::StatusOr<StoredPolicies> told = StoredPolicies::Decode(reply.Field("policies"));
    report = {.digest = std::string(reply.Field("digest"))};
    if (told.ok()) {
      report.policies = std::make_shared<const StoredPolicies>(*std::move(told));
    } else {
      report.refusal = Message(told.status());
    }
  }
  const bool is_same = report.own == services_.catalogue.CopyOfStored();
  report.repeats = is_same ? report.repeats + 1 : 0;
  const bool is_hopeless =
      report.refusal.starts_with("IDENTITY") && report.repeats % kRepeatsBetweenTries != 0;
  if (report.policies != nullptr && !is_hopeless)
    report.refusal = Take(group, *report.policies, own_when_asked);
  report.own = services_.catalogue.CopyOfStored();
  has_news_ |= report.repeats <= kRepeatsUntilStuck;
  const std::lock_guard lock(mutex_);
  reports_[group] = std::move(report);
}

std::string PolicyWatch::Take(const std::string& group, const StoredPolicies& other,
                              const StoredPolicies* own_when_asked) {
  if (services_.replication.role().is_replica()) return "";
  const std::shared_ptr<const StoredPolicies> own = services_.catalogue.CopyOfStored();
  const std::shared_ptr<const cluster::Layout> layout = services_.cluster.layout();
  if (OwnsSlots(*layout)) {
    if (Merged(*own, other) == *own) return "";
    return courier_.WithOwnPolicies([&](OwnPolicies& here) { return here.CatchUp(other); }).error;
  }
  if (!IsModel(group, *layout) || Adopted(*own, other) == *own) return "";
  const auto adopt = [&](OwnPolicies& here) {
    // The answer may be older than a change, or than slots, that have come since.
    const bool is_current = services_.catalogue.CopyOfStored().get() == own_when_asked &&
                            !OwnsSlots(*services_.cluster.layout());
    return is_current ? here.Adopt(other) : Outcome();
  };
  return courier_.WithOwnPolicies(adopt).error;
}

// The group that it is getting slots from, or else the first by name that answers.
bool PolicyWatch::IsModel(const std::string& group, const cluster::Layout& layout) const {
  if (layout.record->transfer) return layout.record->transfer->group == group;
  const std::lock_guard lock(mutex_);
  return reports_.empty() || group <= reports_.begin()->first;
}

std::map<std::string, PolicyWatch::Report> PolicyWatch::reports() const {
  const std::lock_guard lock(mutex_);
  return reports_;
}

void PolicyWatch::Forget(const std::string& group) {
  const std::lock_guard lock(mutex_);
  has_news_ |= reports_.erase(group) > 0;
}

std::shared_ptr<const PolicyWatch::Offer> PolicyWatch::CurrentOffer() const {
  std::shared_ptr<const StoredPolicies> stored = services_.catalogue.CopyOfStored();
  std::unique_lock lock(mutex_);
  if (offer_ != nullptr && offer_->stored == stored) return offer_;
  lock.unlock();
  const std::string text = ForOthers(*stored).Encode();
  auto offer = std::make_shared<const Offer>(Offer{std::move(stored), text, Sha1Hex(text)});
  lock.lock();
  return offer_ = std::move(offer);
}

std::vector<std::string> PolicyWatch::Disagreements() const {
  const std::shared_ptr<const cluster::Layout> layout = services_.cluster.layout();
  const replication::Role& role = services_.replication.role();
  if (!layout->self || (role.is_replica() && !role.is_link_up())) return {};
  const std::string& own_group = layout->map().groups()[layout->self->group].name;
  const std::shared_ptr<const StoredPolicies> own = services_.catalogue.CopyOfStored();

  std::vector<std::string> sentences;
  for (const auto& [group, report] : reports()) {
    if (report.policies == nullptr) {
      sentences.push_back(fmt::format("Group {} cannot read the policies of group {}: {}.",
                                      own_group, group, report.refusal));
      continue;
    }
    const StoredPolicies& other = *report.policies;
    const bool is_stuck = report.own == own && report.repeats >= kRepeatsUntilStuck;
    const std::vector<std::string> globs = DifferingGlobs(*own, other);
    for (const std::string& match : globs) {
      const auto age = own->StampOf(match) <=> other.StampOf(match);
      if (!is_stuck && (std::is_neq(age) || !OwnsSlots(*layout))) continue;
      std::string remedy = "UV.POLICY SET or DEL for that glob settles it";
      if (std::is_neq(age) && OwnsSlots(*layout) && !Yields(*own, other, match) &&
          !Yields(other, *own, match)) {
        remedy.insert(0, "Each was changed without knowledge of the other, and ");
      } else if (std::is_neq(age)) {
        remedy = fmt::format("Group {} has not taken the later change",
                             std::is_lt(age) ? own_group : group);
        if (std::is_lt(age) && !report.refusal.empty()) remedy += ": " + report.refusal;
      }
      sentences.push_back(fmt::format(
          "The policy for {} differs: group {} has {}, and group {} has {}. {}.", Quoted(match),
          own_group, KeysIn(*own, match), group, KeysIn(other, match), remedy));
    }
    if (is_stuck && globs.empty() && own->in_force != other.in_force) {
      sentences.push_back(fmt::format(
          "Groups {} and {} try their policies in different orders. Send UV.POLICY SET for those "
          "that are out of place to the group whose order should stay.",
          own_group, group));
    }
  }
  return sentences;
}

void PolicyWatch::LogDisagreements() {
  const std::vector<std::string> sentences = Disagreements();
  for (const std::string& sentence : sentences) {
    if (!logged_.contains(sentence)) spdlog::warn("{}", sentence);
  }
  logged_ = {sentences.begin(), sentences.end()};
}

}  // namespace footfall::relay
