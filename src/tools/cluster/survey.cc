#include "tools/cluster/survey.h"

#include <algorithm>

#include "base/numbers.h"
#include "base/sha1.h"
#include "base/text.h"

namespace footfall::cluster_tool {
namespace {

using remote::Reply;

// Empty for nil, or if there is none.
Reply PartOf(const Reply& fields, std::string_view name) {
  for (std::size_t i = 0; i + 1 < fields.elements.size(); i += 2) {
    if (fields.elements[i].text == name) return fields.elements[i + 1];
  }
  return {};
}

std::int64_t NumberIn(const Reply& fields, std::string_view name) {
  return ParseInteger(fields.Field(name)).value_or(0);
}

NodeStatus ReadStatus(const Reply& reply) {
  NodeStatus status{
      .address = std::string(reply.Field("address")),
      .follows = config::Address::Parse(reply.Field("follows")),
      .is_in_step = NumberIn(reply, "in-step") == 1,
      .map = cluster::SlotMap::Decode(reply.Field("map")).value_or(cluster::SlotMap()),
      .is_map_firm = NumberIn(reply, "map-is-firm") == 1,
      .served = cluster::ParseSlotSet(reply.Field("served")).value_or(cluster::SlotSet()),
      .keys = NumberIn(reply, "keys"),
      .foreign_keys = NumberIn(reply, "foreign-keys")};
  for (const Reply& problem : PartOf(reply, "problems").elements)
    status.problems.push_back(problem.text);
  if (const Reply move = PartOf(reply, "move"); !move.elements.empty()) {
    status.move = {PartOf(move, "id").text,     PartOf(move, "slots").text,
                   PartOf(move, "group").text,  PartOf(move, "step").text,
                   NumberIn(move, "keys-sent"), NumberIn(move, "keys"),
                   NumberIn(move, "paused-ms"), PartOf(move, "error").text};
  }
  if (const Reply transfer = PartOf(reply, "transfer"); !transfer.elements.empty()) {
    status.transfer = {PartOf(transfer, "stage").text, PartOf(transfer, "slots").text,
                       PartOf(transfer, "group").text};
  }
  return status;
}

}  // namespace

std::string NodeStatus::Activity() const {
  if (is_moving()) {
    const std::string step =
        move->step == "copying" ? fmt::format("copying, {} of {} keys", move->keys_sent, move->keys)
                                : move->step;
    return fmt::format("moving slots {} to group {}: {}", move->slots, move->group, step);
  }
  if (!transfer) return "";
  if (transfer->stage == "dropping") return "dropping its keys of slots " + transfer->slots;
  if (transfer->stage == "given") {
    return fmt::format("waiting for group {} to confirm that it holds slots {}", transfer->group,
                       transfer->slots);
  }
  return fmt::format("receiving slots {} from group {}", transfer->slots, transfer->group);
}

absl::StatusOr<Reply> Nodes::Call(const config::Address& node, const remote::Words& command) {
  importer::Endpoint endpoint = login_;
  const auto port = ports_.find(Sha1Hex(node.ToString()));
  endpoint.host = node.host;
  endpoint.port = static_cast<std::uint16_t>(port == ports_.end() ? node.port : port->second);
  absl::StatusOr<Reply> reply =
      clients_.try_emplace(node.ToString(), endpoint).first->second.Call(command);
  if (!reply.ok()) return Error("{}", Message(reply.status()));
  if (!reply->is_error) return reply;

  std::string_view text = reply->text;
  const bool may_pass = text.starts_with("TRYAGAIN ") || text.starts_with("LOADING ");
  if (may_pass || text.starts_with("ERR ")) text.remove_prefix(text.find(' ') + 1);
  const std::string message = fmt::format("{}: {}", node.ToString(), text);
  return may_pass ? absl::UnavailableError(message) : Error("{}", message);
}

absl::StatusOr<NodeStatus> Nodes::StatusOf(const config::Address& node) {
  const absl::StatusOr<Reply> reply = Call(node, {"CLUSTER", "STATUS"});
  if (reply.ok()) return ReadStatus(*reply);
  if (!Message(reply.status()).ends_with("cluster support disabled")) return reply.status();
  return absl::NotFoundError(node.ToString() + " is not in a cluster");
}

// Each line of CLUSTER NODES starts with "ID HOST:PORT@0".
absl::Status Nodes::LearnPorts(const config::Address& node) {
  const absl::StatusOr<Reply> reply = Call(node, {"CLUSTER", "NODES"});
  if (!reply.ok()) return reply.status();
  for (std::string_view rest = reply->text; rest.size() > kSha1HexSize;) {
    const std::string_view line = TakeLine(rest);
    const std::string_view start = line.substr(0, line.find('@'));
    if (const auto address = config::Address::Parse(start.substr(start.find(' ') + 1)))
      ports_[std::string(start.substr(0, kSha1HexSize))] = address->port;
  }
  return absl::OkStatus();
}

absl::StatusOr<Survey> Survey::Take(Nodes& nodes) {
  const absl::StatusOr<NodeStatus> first = nodes.StatusOf(nodes.entry());
  if (absl::IsNotFound(first.status()))
    return Error("{}; footfall cluster create makes it one", Message(first.status()));
  if (!first.ok()) return first.status();
  FOOTFALL_RETURN_IF_ERROR(nodes.LearnPorts(nodes.entry()));

  // The first node's map only says whom to ask.
  Survey survey;
  for (cluster::SlotMap known = first->map; !known.empty();) {
    const std::size_t asked = survey.statuses.size();
    for (const cluster::Group& group : known.groups()) {
      for (const cluster::Node& node : group.nodes) {
        if (survey.statuses.contains(node.address.ToString())) continue;
        const absl::StatusOr<NodeStatus>& status = survey.statuses[node.address.ToString()] =
            nodes.StatusOf(node.address);
        if (!status.ok() || !status->is_map_firm || !status->map.IsOfSameCluster(known)) continue;
        survey.map = survey.map.MergedWith(status->map).value_or(std::nullopt).value_or(survey.map);
      }
    }
    known = survey.statuses.size() > asked ? survey.map : cluster::SlotMap();
  }
  if (survey.map.empty()) return Error("no primary that takes writes can be reached");
  return survey;
}

absl::StatusOr<config::Address> Survey::PrimaryOf(std::string_view group) const {
  const std::optional<std::size_t> index = map.FindGroup(group);
  if (!index) return Error("there is no group {}", Quoted(group));
  std::vector<config::Address> primaries;
  std::string failures;
  for (const cluster::Node& node : map.groups()[*index].nodes) {
    const absl::StatusOr<NodeStatus>& status = StatusOf(node.address);
    if (!status.ok()) failures += fmt::format("; {}", Message(status.status()));
    if (status.ok() && status->is_primary()) primaries.push_back(node.address);
  }
  if (primaries.size() == 1) return primaries.front();
  return Error("group {} has {} primary{}", group, primaries.empty() ? "no" : "more than one",
               failures);
}

}  // namespace footfall::cluster_tool
