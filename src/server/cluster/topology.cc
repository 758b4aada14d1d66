#include "server/cluster/topology.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "server/cluster/hosts.h"

namespace footfall::cluster {
namespace {

std::optional<std::size_t> IndexIn(const Group& group, const config::Address& address) {
  const auto found = std::ranges::find(group.nodes, address, &Node::address);
  if (found == group.nodes.end()) return std::nullopt;
  return found - group.nodes.begin();
}

void LogNews(const Layout& before, const Layout& after) {
  for (std::size_t index = 0; const Group& group : after.map().groups()) {
    const config::Address& primary = after.PrimaryOf(index++).address;
    const std::optional<std::size_t> earlier = before.map().FindGroup(group.name);
    if (earlier && before.PrimaryOf(*earlier).address != primary)
      spdlog::info("The primary of group {} is now {}", group.name, primary.ToString());
  }
  for (const std::string& problem : after.problems) {
    if (std::ranges::count(before.problems, problem) == 0) spdlog::warn("{}", problem);
  }
  if (!before.problems.empty() && after.problems.empty())
    spdlog::info("Every node answers, and agrees on the slot map");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Topology>> Topology::Create(
    const config::Settings& settings, const std::optional<config::Address>& joined_as) {
  std::unique_ptr<Topology> topology(new Topology());
  topology->own_ports_ = {settings.port, settings.tls_port};
  if (joined_as) {
    topology->Enable(*joined_as, {});
  } else if (settings.cluster_enabled) {
    if (settings.cluster_groups.empty()) {
      return Error(
          "cluster-enabled needs a slot map: add [[cluster.group]] tables or cluster-group lines, "
          "or leave it off and run footfall cluster on the running server");
    }
    const absl::StatusOr<SlotMap> map = SlotMap::Create(settings.cluster_groups);
    const absl::StatusOr<NodeIndex> own = map.ok() ? FindOwnIndex(*map, settings) : map.status();
    if (!own.ok()) return Annotate(own.status(), "cannot use the slot map");
    topology->Enable(map->groups()[own->group].nodes[own->node].address, *map);
  }
  topology->awaits_sentinel_ = topology->enabled() && !settings.cluster_sentinels.empty();
  return topology;
}

std::shared_ptr<const Layout> Topology::layout() const {
  const std::lock_guard lock(mutex_);
  return layout_;
}

SlotMap Topology::first_map() const {
  const std::lock_guard lock(mutex_);
  return first_map_;
}

void Topology::Enable(const config::Address& own_address, const SlotMap& map) {
  const std::lock_guard lock(mutex_);
  own_address_ = own_address;
  first_map_ = map;
  record_ = std::make_shared<GroupRecord>(GroupRecord{.map = map});
  Publish();
  enabled_.store(true, std::memory_order_release);
}

void Topology::SetRecord(GroupRecord record) {
  const std::lock_guard lock(mutex_);
  record_ = std::make_shared<GroupRecord>(std::move(record));
  Publish();
}

void Topology::NoteOwnRole(const std::optional<config::Address>& primary) {
  const std::lock_guard lock(mutex_);
  own_role_.emplace(primary);
  Publish();
}

void Topology::NoteAnswer(std::size_t sentinel, const std::string& group,
                          const SentinelAnswer& answer) {
  const std::lock_guard lock(mutex_);
  auto& [answers, best, primary] = groups_[group];
  answers[sentinel] = answer;
  if (std::ranges::any_of(answers,
                          [&](const auto& each) { return each.second.epoch > answer.epoch; })) {
    return;
  }
  if (!best || best->epoch != answer.epoch || best->primary != answer.primary)
    primary = answer.primary;
  if (std::exchange(best, answer) != answer) Publish();
  const std::optional<std::size_t> index = layout_->map().FindGroup(group);
  if (index && layout_->IsOwnGroup(*index)) StopAwaitingSentinel();
}

void Topology::NoteHello(const config::Address& node, const absl::StatusOr<Hello>& hello) {
  const std::lock_guard lock(mutex_);
  NodeNews& known = nodes_[node.ToString()];
  Hello heard = hello.ok() ? *hello : known.hello;
  std::string failure;
  if (!hello.ok()) {
    failure = Message(hello.status());
    heard.leads = false;
    // One that is silent may still serve what its map gives it. One that refuses is down.
    if (!absl::IsDeadlineExceeded(hello.status())) heard.map.clear();
  }
  if (heard == known.hello && failure == known.failure) return;
  if (heard.map != known.hello.map) known.map = SlotMap::Decode(heard.map).value_or(SlotMap());
  known.hello = std::move(heard);
  known.failure = std::move(failure);
  Publish();
}

void Topology::Publish() {
  Layout layout{.record = record_,
                .own_address = own_address_,
                .self = record_->map.FindNode(own_address_),
                .own_ports = own_ports_};
  if (layout.self && own_role_) {
    const Group& own_group = layout.map().groups()[layout.self->group];
    const config::Address primary = own_role_->value_or(own_address_);
    if (IndexIn(own_group, primary)) {
      groups_[own_group.name].primary = primary;
      own_role_.reset();
    }
  }
  for (const Group& group : layout.map().groups()) layout.views.push_back(ViewOf(group));
  layout.served = SlotsOfNode(layout.map(), own_address_) & ~record_->lacking;
  if (record_->lacking.any()) {
    layout.problems.push_back(fmt::format(
        "The map gives slots {} to this group, but its data does not have them. Restore data that "
        "has, or run footfall cluster claim on the group that should have them",
        PrintSlotSet(record_->lacking)));
  }
  CompareMaps(layout);
  LogNews(*layout_, layout);
  layout_ = std::make_shared<Layout>(std::move(layout));
  version_.fetch_add(1, std::memory_order_release);
}

GroupView Topology::ViewOf(const Group& group) {
  GroupNews& news = groups_[group.name];
  if (!news.primary || !IndexIn(group, *news.primary)) news.primary = group.nodes.front().address;
  if (!news.best) FindPrimaryByHellos(group);
  GroupView view{.primary = IndexIn(group, news.primary.value_or(own_address_)).value_or(0)};
  if (!news.best) return view;
  view.epoch = news.best->epoch;
  for (const config::Address& node : news.best->down) {
    const std::optional<std::size_t> index = IndexIn(group, node);
    if (index && node != own_address_) view.down.insert(*index);
  }
  return view;
}

// While two nodes say that they lead, the one that was believed first stays.
void Topology::FindPrimaryByHellos(const Group& group) {
  const auto leads = [&](const config::Address& node) {
    const auto found = nodes_.find(node.ToString());
    return found != nodes_.end() && found->second.hello.leads;
  };
  std::optional<config::Address>& primary = groups_[group.name].primary;
  if (primary == own_address_ || (primary && leads(*primary))) return;
  const auto found = std::ranges::find_if(group.nodes, leads, &Node::address);
  if (found != group.nodes.end()) primary = found->address;
}

void Topology::CompareMaps(Layout& layout) const {
  for (const Group& group : layout.map().groups()) {
    for (const Node& node : group.nodes) {
      const auto found = nodes_.find(node.address.ToString());
      if (found == nodes_.end()) continue;
      const auto& [name, news] = *found;
      if (news.hello.port + news.hello.tls_port > 0)
        layout.ports[node.id] = {news.hello.port, news.hello.tls_port};
      if (!news.failure.empty())
        layout.problems.push_back(fmt::format("Cannot ask node {}: {}", name, news.failure));
      if (const auto merged = layout.map().MergedWith(news.map); !merged.ok()) {
        layout.problems.push_back(
            fmt::format("Node {} disagrees: {}", name, Message(merged.status())));
      }
      const auto [disputed, outdated] = layout.map().CompareWith(news.map);
      layout.disputed |= disputed;
      layout.served &= ~(disputed | outdated);
      if (disputed.none()) continue;
      layout.problems.push_back(fmt::format(
          "Node {} disagrees on the owner of slots {}, so they are not served. Give the nodes the "
          "same settings, or run footfall cluster claim on the group that has the keys",
          name, PrintSlotSet(disputed)));
    }
  }
}

}  // namespace footfall::cluster
