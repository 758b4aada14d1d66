#include "server/config/peer_fields.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"

namespace footfall::config {
namespace {

std::vector<std::string> WordsOf(std::string_view text) {
  return SplitWords(text).value_or(std::vector<std::string>{std::string{text}});
}

absl::StatusOr<std::vector<Address>> ParseServers(std::span<const std::string> words) {
  std::vector<Address> servers;
  for (const std::string& word : words) {
    const std::optional<Address> address = Address::Parse(word);
    if (!address) return Error("{} is no node: expected one such as 10.0.0.5:7001", Quoted(word));
    servers.push_back(*address);
  }
  return servers;
}

std::string PrintServers(const std::vector<Address>& servers) {
  std::string text;
  for (const Address& server : servers) text += (text.empty() ? "" : " ") + server.ToString();
  return text;
}

absl::Status AddGroupLine(std::string_view line, std::vector<ClusterGroup>& groups) {
  const std::vector<std::string> words = WordsOf(line);
  if (words.size() < 2) {
    return Error("cluster-group cannot be {}: expected one such as a 0-8191 10.0.0.5:7001",
                 Quoted(line));
  }
  return AddGroup(words[0], words[1], std::span(words).subspan(2), groups);
}

std::string PrintGroups(const std::vector<ClusterGroup>& groups) {
  std::vector<std::string> lines;
  for (const ClusterGroup& group : groups) {
    std::vector<std::string> ranges;
    ranges.reserve(group.slots.size());
    for (const auto [first, last] : group.slots)
      ranges.push_back(fmt::format("{}-{}", first, last));
    lines.push_back(
        fmt::format("{} {} {}", group.name, fmt::join(ranges, ","), PrintServers(group.nodes)));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

std::optional<std::vector<SlotRange>> ParseSlots(std::string_view text) {
  std::string spaced{text};
  std::ranges::replace(spaced, ',', ' ');
  std::vector<SlotRange> ranges;
  for (const std::string& word : WordsOf(spaced)) {
    const std::size_t dash = word.find('-');
    const auto first = ParseInteger(word.substr(0, dash));
    const auto last = dash == std::string::npos ? first : ParseInteger(word.substr(dash + 1));
    if (!first || !last || *first > *last || *last > kLastSlot) return std::nullopt;
    ranges.push_back({static_cast<int>(*first), static_cast<int>(*last)});
  }
  return ranges.empty() ? std::nullopt : std::optional(ranges);
}

Field Primary(std::optional<Address> Settings::*member) {
  return {
      .shape = Shape::kList,
      .expected = R"(a host and a port with a space between them, or "no one")",
      .parse =
          [=](std::string_view text, Settings& settings) {
            const std::vector<std::string> words = WordsOf(ToLower(text) == "no one" ? "" : text);
            const auto address =
                words.size() == 2 ? Address::Parse(words[0], words[1]) : std::nullopt;
            if (address || words.empty()) settings.*member = address;
            return address || words.empty();
          },
      .print =
          [=](const Settings& settings) {
            const std::optional<Address>& address = settings.*member;
            return address ? fmt::format("{} {}", address->host, address->port) : "";
          },
  };
}

Field Host(std::string Settings::*member) {
  Field field = Text(member);
  field.expected = "an address or a host name, without a port";
  field.parse = [parse = field.parse](std::string_view text, Settings& settings) {
    return (text.empty() || LooksLikeHost(text)) && parse(text, settings);
  };
  return field;
}

Field ServerList(std::vector<Address> Settings::*member) {
  return {
      .shape = Shape::kList,
      .expected = "servers such as 10.0.0.5:26379, separated by spaces",
      .parse =
          [=](std::string_view text, Settings& settings) {
            const absl::StatusOr<std::vector<Address>> servers = ParseServers(WordsOf(text));
            if (servers.ok()) settings.*member = *servers;
            return servers.ok();
          },
      .print = [=](const Settings& settings) { return PrintServers(settings.*member); },
  };
}

Field GroupLines(std::vector<ClusterGroup> Settings::*member) {
  return Lines(member, "a name, slots and nodes, on one line", AddGroupLine, PrintGroups);
}

absl::Status AddGroup(std::string_view name, std::string_view slots,
                      std::span<const std::string> nodes, std::vector<ClusterGroup>& groups) {
  if (!LooksLikeHost(name)) {
    return Error(R"(a group's name cannot be {}: expected letters, digits, "." "-" and "_")",
                 Quoted(name));
  }
  const std::optional<std::vector<SlotRange>> ranges = ParseSlots(slots);
  if (!ranges) {
    return Error(R"(the slots of group {} cannot be {}: expected 0 to {}, such as "0-99,200")",
                 name, Quoted(slots), kLastSlot);
  }
  const absl::StatusOr<std::vector<Address>> servers = ParseServers(nodes);
  if (!servers.ok()) return servers.status();
  if (servers->empty()) return Error("group {} needs nodes, such as 10.0.0.5:7001", name);
  groups.push_back({std::string{name}, *ranges, *servers});
  return absl::OkStatus();
}

}  // namespace footfall::config
