#include "server/cluster/sentinel_watcher.h"

#include <chrono>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "base/text.h"
#include "server/cluster/hosts.h"
#include "server/remote/call.h"

namespace footfall::cluster {
namespace {

constexpr std::chrono::seconds kSentinelPatience{2};
constexpr std::chrono::milliseconds kPauseBetweenRounds{250};

// As the map spells it.
std::optional<config::Address> NodeAt(const Group& group, std::string_view host,
                                      std::string_view port) {
  const std::optional<config::Address> address = config::Address::Parse(host, port);
  const std::optional<std::size_t> index = address ? FindNode(group, *address) : std::nullopt;
  return index ? std::optional(group.nodes[*index].address) : std::nullopt;
}

// `server` is an answer to SENTINEL MASTER, or a part of one to SENTINEL REPLICAS.
void NoteIfDown(const remote::Reply& server, const Group& group, SentinelAnswer& answer) {
  if (server.Field("flags").find("s_down") == std::string_view::npos) return;
  if (const auto node = NodeAt(group, server.Field("ip"), server.Field("port"))) {
    answer.down.push_back(*node);
  }
}

}  // namespace

SentinelWatcher::SentinelWatcher(std::size_t index, Topology& topology,
                                 const config::LiveSettings& settings, remote::TlsSource tls)
    : index_(index),
      topology_(topology),
      settings_(settings),
      address_(settings.Get()->cluster_sentinels[index]),
      dialer_(std::move(tls)),
      thread_(&SentinelWatcher::Run, this) {}

SentinelWatcher::~SentinelWatcher() {
  dialer_.Stop();
  thread_.join();
}

void SentinelWatcher::Run() {
  do {
    const absl::Status status = dialer_.Dial(address_.host, address_.port, kSentinelPatience,
                                             std::bind_front(&SentinelWatcher::Watch, this));
    if (dialer_.Resume()) EndRound(status);
  } while (dialer_.Sleep(kPauseBetweenRounds));
}

absl::Status SentinelWatcher::Watch(remote::Channel& channel) {
  const auto settings = settings_.Get();
  FOOTFALL_RETURN_IF_ERROR(
      LogIn(channel, settings->cluster_sentinel_user, settings->cluster_sentinel_password));
  do {
    absl::Status first_fault;
    const std::shared_ptr<const Layout> layout = topology_.layout();
    for (const Group& group : layout->map().groups()) {
      absl::Status status = AskAbout(channel, group);
      if (absl::IsUnavailable(status)) return status;
      first_fault.Update(Annotate(status, "group " + group.name));
    }
    EndRound(first_fault);
  } while (dialer_.Sleep(kPauseBetweenRounds));
  return absl::OkStatus();
}

// The address has its own question, since the Sentinel that leads a failover gives the new one
// there long before it does elsewhere. The epoch is read before and after it, so the two match.
absl::Status SentinelWatcher::AskAbout(remote::Channel& channel, const Group& group) {
  std::vector<remote::Reply> replies;
  for (const std::string_view question :
       {"MASTER", "GET-MASTER-ADDR-BY-NAME", "REPLICAS", "MASTER"}) {
    absl::StatusOr<remote::Reply> reply = Call(channel, {"SENTINEL", question, group.name});
    if (!reply.ok()) return reply.status();
    if (reply->is_error) return Error("{}", reply->text);
    replies.push_back(*std::move(reply));
  }
  const std::string_view epoch = replies[0].Field("config-epoch");
  if (epoch != replies[3].Field("config-epoch")) return AskAbout(channel, group);
  const std::vector<remote::Reply>& address = replies[1].elements;
  if (address.size() != 2) return Error("it gives no primary");
  const std::optional<config::Address> primary = NodeAt(group, address[0].text, address[1].text);
  if (!primary) {
    return Error("its primary, {}, is not in the slot map",
                 Quoted(address[0].text + ':' + address[1].text));
  }

  SentinelAnswer answer{*primary, ParseInteger(epoch).value_or(0)};
  NoteIfDown(replies[0], group, answer);
  for (const remote::Reply& replica : replies[2].elements) NoteIfDown(replica, group, answer);
  topology_.NoteAnswer(index_, group.name, answer);
  return absl::OkStatus();
}

void SentinelWatcher::EndRound(const absl::Status& outcome) {
  if (outcome == last_outcome_) return;
  if (outcome.ok()) {
    spdlog::info("Sentinel {} knows every group", address_.ToString());
  } else {
    spdlog::warn("Sentinel {}: {}", address_.ToString(), Message(outcome));
  }
  if (!std::exchange(last_outcome_, outcome)) first_round_.set_value();
}

}  // namespace footfall::cluster
