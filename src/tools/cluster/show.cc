#include <set>

#include "server/cluster/hosts.h"
#include "tools/cluster/actions.h"

namespace footfall::cluster_tool {
namespace {

std::string DescribeNode(const absl::StatusOr<NodeStatus>& status) {
  if (!status.ok()) return "cannot be asked";
  std::string text =
      fmt::format("{}, {} keys", status->is_primary() ? "primary" : "replica", status->keys);
  if (!status->is_in_step) text += ", not in step with its primary";
  if (status->is_primary() && status->is_busy()) return text + ", " + status->Activity();
  if (status->foreign_keys > 0 && !status->transfer)
    text += fmt::format(", and {} that no client can reach", status->foreign_keys);
  return text;
}

}  // namespace

absl::Status Show(Nodes& nodes, const Options& /*options*/, std::ostream& out) {
  const absl::StatusOr<Survey> survey = Survey::Take(nodes);
  if (!survey.ok()) return survey.status();
  std::set<std::string> problems;
  out << "The slot map is at epoch " << survey->map.epoch() << ".\n";
  for (const cluster::Group& group : survey->map.groups()) {
    out << fmt::format("\nGroup {}: {} slots{}{}\n", group.name, group.slots.count(),
                       group.slots.any() ? ", " : "", cluster::PrintSlotSet(group.slots));
    if (const auto primary = survey->PrimaryOf(group.name); !primary.ok())
      problems.emplace(Message(primary.status()));
    for (const cluster::Node& node : group.nodes) {
      const std::string name = node.address.ToString();
      const absl::StatusOr<NodeStatus>& status = survey->StatusOf(node.address);
      out << fmt::format("  {:<22} {}\n", name, DescribeNode(status));
      if (!status.ok()) {
        problems.emplace(Message(status.status()));
        continue;
      }
      if (status->follows && !FindNode(group, *status->follows))
        problems.insert(fmt::format("{} follows {}, which is not in its group", name,
                                    status->follows->ToString()));
      const auto policies = nodes.Call(node.address, {"CLUSTER", "POLICIES"});
      for (const remote::Reply& difference : policies.value_or(remote::Reply()).elements)
        problems.insert(fmt::format("{}: {}", name, difference.text));
      for (const std::string& problem : status->problems)
        problems.insert(fmt::format("{}: {}", name, problem));
    }
  }
  if (problems.empty()) return absl::OkStatus();
  out << '\n';
  for (const std::string& problem : problems) out << problem << '\n';
  return Error("the cluster has {} problem{}", problems.size(), problems.size() == 1 ? "" : "s");
}

}  // namespace footfall::cluster_tool
