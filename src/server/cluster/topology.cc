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
  const absl::StatusOr<NodeIndex> own_index =
      map.ok() ? FindOwnIndex(*map, settings) : map.status();
  if (!own_index.ok()) return Annotate(own_index.status(), "cannot use the slot map");
  return std::unique_ptr<Topology>(
      new Topology(*std::move(map), *own_index, !settings.cluster_sentinels.empty()));
}

Topology::Topology(SlotMap map, NodeIndex own_index, bool has_sentinels)
    : map_(std::move(map)),
      own_index_(own_index),
      primaries_(map_.groups().size()),
      awaits_sentinel_(has_sentinels),
      knowledge_(map_.groups().size()) {}

GroupView Topology::ViewOf(std::size_t group) const {
  const std::lock_guard lock(mutex_);
  GroupView view = knowledge_[group].best.value_or(GroupView());
  view.primary = primaries_[group];
  if (group == own_index_.group) view.down.erase(own_index_.node);
  return view;
}

void Topology::NoteOwnRole(const std::optional<config::Address>& primary) {
  const std::vector<Node>& nodes = own_group().nodes;
  const auto found = std::ranges::find(nodes, primary.value_or(self().address), &Node::address);
  if (found != nodes.end()) primaries_[own_index_.group] = found - nodes.begin();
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
  if (group == own_index_.group) StopAwaitingSentinel();
}

}  // namespace footfall::cluster
