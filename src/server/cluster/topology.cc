#include "server/cluster/topology.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

namespace footfall::cluster {

absl::StatusOr<std::unique_ptr<Topology>> Topology::Create(const config::Settings& settings) {
  if (!settings.cluster_enabled) return nullptr;
  if (settings.cluster_groups.empty()) {
    return Error(
        "cluster-enabled needs a slot map, as Footfall does not gossip: add [[cluster.group]] "
        "tables or cluster-group lines");
  }
  absl::StatusOr<SlotMap> map = SlotMap::Create(settings.cluster_groups);
  const absl::StatusOr<Seat> seat = map.ok() ? FindOwnSeat(*map, settings) : map.status();
  if (!seat.ok()) return Annotate(seat.status(), "cannot use the slot map");
  return std::unique_ptr<Topology>(new Topology(*std::move(map), *seat));
}

Topology::Topology(SlotMap map, Seat seat)
    : map_(std::move(map)),
      seat_(seat),
      primaries_(map_.groups().size()),
      knowledge_(map_.groups().size()) {}

GroupView Topology::ViewOf(std::size_t group) const {
  const std::lock_guard lock(mutex_);
  GroupView view = knowledge_[group].best.value_or(GroupView());
  view.primary = primaries_[group];
  if (group == seat_.group) view.down.erase(seat_.node);
  return view;
}

void Topology::NoteOwnRole(const std::optional<config::Address>& primary) {
  const std::vector<Node>& nodes = own_group().nodes;
  const auto found = std::ranges::find(nodes, primary.value_or(self().address), &Node::address);
  if (found != nodes.end()) primaries_[seat_.group] = found - nodes.begin();
}

void Topology::NoteAnswer(std::size_t sentinel, std::size_t group, const GroupView& answer) {
  const std::lock_guard lock(mutex_);
  auto& [answers, best] = knowledge_[group];
  answers[sentinel] = answer;
  if (std::ranges::any_of(answers,
                          [&](const auto& each) { return each.second.epoch > answer.epoch; })) {
    return;
  }
  const bool is_news = !best || best->epoch != answer.epoch || best->primary != answer.primary;
  best = answer;
  if (is_news && primaries_[group].exchange(answer.primary) != answer.primary) {
    spdlog::info("The primary of group {} is now {}", map_.groups()[group].name,
                 PrimaryOf(group).address.ToString());
  }
}

}  // namespace footfall::cluster
