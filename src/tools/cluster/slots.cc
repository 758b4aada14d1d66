#include <chrono>
#include <thread>
#include <utility>

#include "tools/cluster/actions.h"
#include "tools/cluster/share.h"

namespace footfall::cluster_tool {
namespace {

using cluster::PrintSlotSet;
using cluster::SlotSet;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollPeriod{50};
constexpr std::chrono::seconds kReportPeriod{1};
// For what a group only waits for, as opposed to what it works on.
constexpr std::chrono::seconds kLongestWait{30};

// Prints what a primary is busy with, until it is no longer. Ctrl-C cancels its move.
absl::StatusOr<NodeStatus> AwaitIdle(Nodes& nodes, const config::Address& primary,
                                     const std::string& group, const Options& options,
                                     std::ostream& out) {
  std::string activity;
  Clock::time_point changed = Clock::now();
  Clock::time_point reported = changed;
  for (bool has_cancelled = false;; std::this_thread::sleep_for(kPollPeriod)) {
    absl::StatusOr<NodeStatus> status = nodes.StatusOf(primary);
    if (!status.ok() || !status->is_busy()) return status;
    if (!status->is_primary()) return Error("{} is no longer a primary", primary.ToString());
    if (*options.is_interrupted != 0) {
      if (!status->is_moving()) return absl::CancelledError("it was interrupted");
      if (!std::exchange(has_cancelled, true))
        FOOTFALL_RETURN_IF_ERROR(nodes.Run(primary, {"CLUSTER", "CANCEL"}));
    }
    const Clock::time_point now = Clock::now();
    if (std::exchange(activity, status->Activity()) != activity) changed = now;
    if (now - reported >= kReportPeriod && changed >= reported) {
      out << fmt::format("  Group {} is {}", group, activity) << std::endl;
      reported = now;
    }
    const bool only_waits = !status->is_moving() && status->transfer->stage != "dropping";
    if (only_waits && now - changed > kLongestWait)
      return Error("group {} is still {}", group, activity);
  }
}

// Earlier moves have ended by then, one way or the other. Sources are waited for first, since
// nothing else tells how long a target will be receiving.
absl::StatusOr<Survey> SurveyAtRest(Nodes& nodes, const Options& options, std::ostream& out) {
  while (true) {
    absl::StatusOr<Survey> survey = Survey::Take(nodes);
    if (!survey.ok()) return survey;
    std::optional<std::pair<std::string, config::Address>> busy;
    for (const cluster::Group& group : survey->map.groups()) {
      const absl::StatusOr<config::Address> primary = survey->PrimaryOf(group.name);
      if (!primary.ok()) continue;
      const NodeStatus& status = *survey->StatusOf(*primary);
      if (status.is_moving() || (status.is_busy() && !busy)) busy.emplace(group.name, *primary);
    }
    if (!busy) return survey;
    FOOTFALL_RETURN_IF_ERROR(AwaitIdle(nodes, busy->second, busy->first, options, out).status());
  }
}

absl::Status MoveFrom(Nodes& nodes, const Survey& survey, const cluster::Group& source,
                      const SlotSet& slots, const Options& options, std::ostream& out) {
  const absl::StatusOr<config::Address> primary = survey.PrimaryOf(source.name);
  if (!primary.ok()) return primary.status();
  if (*options.is_interrupted != 0) return absl::CancelledError("it was interrupted");
  out << fmt::format("Moving {} slots, {}, from group {} to group {}.", slots.count(),
                     PrintSlotSet(slots), source.name, options.group)
      << std::endl;
  FOOTFALL_RETURN_IF_ERROR(nodes.Run(*primary, {"PEER", "MAP", survey.map.Encode()}));
  FOOTFALL_RETURN_IF_ERROR(
      nodes.Run(*primary, {"CLUSTER", "MOVE", PrintSlotSet(slots), options.group}));
  const absl::StatusOr<NodeStatus> status = AwaitIdle(nodes, *primary, source.name, options, out);
  if (!status.ok()) return Error("{}. Run this again to finish the move", Message(status.status()));
  if (!status->move) return Error("{} has restarted. Run this again", primary->ToString());
  if (!status->move->error.empty())
    return Error("the slots stay in group {}: {}", source.name, status->move->error);
  out << fmt::format("  Moved {} keys. Writes paused for {} ms.", status->move->keys,
                     status->move->paused_ms)
      << std::endl;
  return absl::OkStatus();
}

}  // namespace

absl::Status MoveSlots(Nodes& nodes, const Options& options, std::ostream& out) {
  if (!options.nodes.empty()) FOOTFALL_RETURN_IF_ERROR(SetNodes(nodes, options, out));
  const absl::StatusOr<Survey> survey = SurveyAtRest(nodes, options, out);
  if (!survey.ok()) return survey.status();
  const std::optional<std::size_t> target = survey->map.FindGroup(options.group);
  if (!target) return Error("there is no group {}; give its nodes to add it", options.group);
  const absl::StatusOr<config::Address> primary = survey->PrimaryOf(options.group);
  if (!primary.ok()) return primary.status();

  const SlotSet& present = survey->map.groups()[*target].slots;
  if (const SlotSet unserved = present & ~survey->StatusOf(*primary)->served; unserved.any()) {
    return Error("group {} does not serve its slots {}; footfall cluster show says why",
                 options.group, PrintSlotSet(unserved));
  }
  const SlotSet wanted =
      (options.slots ? *options.slots : SlotsForEvenShare(survey->map, *target)) & ~present;
  for (const cluster::Group& source : survey->map.groups()) {
    if (const SlotSet slots = wanted & source.slots; slots.any())
      FOOTFALL_RETURN_IF_ERROR(MoveFrom(nodes, *survey, source, slots, options, out));
  }
  out << fmt::format("Group {} has {} slots: {}.\n", options.group, (present | wanted).count(),
                     PrintSlotSet(present | wanted));
  return absl::OkStatus();
}

absl::Status Cancel(Nodes& nodes, const Options& /*options*/, std::ostream& out) {
  const absl::StatusOr<Survey> survey = Survey::Take(nodes);
  if (!survey.ok()) return survey.status();
  bool has_cancelled = false;
  for (const cluster::Group& group : survey->map.groups()) {
    const absl::StatusOr<config::Address> primary = survey->PrimaryOf(group.name);
    if (!primary.ok() || !survey->StatusOf(*primary)->is_busy()) continue;
    const absl::StatusOr<remote::Reply> reply = nodes.Call(*primary, {"CLUSTER", "CANCEL"});
    if (!reply.ok()) return reply.status();
    if (reply->text != "1") continue;
    out << fmt::format("Group {} was {}, and gives that up.\n", group.name,
                       survey->StatusOf(*primary)->Activity());
    has_cancelled = true;
  }
  if (!has_cancelled) out << "There is no move that can be cancelled.\n";
  return absl::OkStatus();
}

absl::Status Claim(Nodes& nodes, const Options& options, std::ostream& out) {
  const absl::StatusOr<Survey> survey = Survey::Take(nodes);
  const auto primary = survey.ok() ? survey->PrimaryOf(options.group) : survey.status();
  if (!primary.ok()) return primary.status();
  const SlotSet slots = options.slots.value_or(SlotSet());
  for (const auto& [name, status] : survey->statuses) {
    if (name == primary->ToString() || !status.ok() || !status->is_map_firm) continue;
    if (const SlotSet served = slots & status->served; served.any())
      return Error("{} serves slots {}, so move them instead", name, PrintSlotSet(served));
  }
  // So that the claim is later than anything that any node knows.
  FOOTFALL_RETURN_IF_ERROR(nodes.Run(*primary, {"PEER", "MAP", survey->map.Encode()}));
  FOOTFALL_RETURN_IF_ERROR(nodes.Run(*primary, {"CLUSTER", "CLAIM", PrintSlotSet(slots)}));
  out << fmt::format("Group {} now serves slots {}, with the keys that it has.\n", options.group,
                     PrintSlotSet(slots));
  return absl::OkStatus();
}

absl::Status Purge(Nodes& nodes, const Options& options, std::ostream& out) {
  const absl::StatusOr<Survey> survey = Survey::Take(nodes);
  const auto primary = survey.ok() ? survey->PrimaryOf(options.group) : survey.status();
  if (!primary.ok()) return primary.status();
  // A group that lacks its slots may need these very keys.
  for (const auto& [name, status] : survey->statuses) {
    if (!status.ok()) return status.status();
    if (!status->problems.empty()) return Error("{}: {}", name, status->problems.front());
  }
  FOOTFALL_RETURN_IF_ERROR(nodes.Run(*primary, {"CLUSTER", "PURGE"}));
  const absl::StatusOr<NodeStatus> after = AwaitIdle(nodes, *primary, options.group, options, out);
  if (!after.ok()) return after.status();
  out << fmt::format("Group {} has dropped {} keys of other groups' slots.\n", options.group,
                     survey->StatusOf(*primary)->foreign_keys - after->foreign_keys);
  return absl::OkStatus();
}

}  // namespace footfall::cluster_tool
