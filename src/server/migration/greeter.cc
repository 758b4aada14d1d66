#include "server/migration/greeter.h"

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"
#include "server/remote/answers.h"

namespace footfall::migration {
namespace {

constexpr std::chrono::milliseconds kHelloPeriod{250};
constexpr std::chrono::milliseconds kHelloPatience{2000};
constexpr std::chrono::milliseconds kPeriodAfterRefusal{2000};  // Each is an entry in its ACL LOG.

absl::StatusOr<cluster::Hello> HelloIn(const remote::Peers::Answer& answer) {
  if (!answer.ok()) return answer.status();
  if (!answer->is_error) return cluster::Hello::From(*answer);
  const bool is_denied = answer->text.starts_with("NO");
  return Error("{}{}", answer->text,
               is_denied ? " (nodes log in with masteruser and masterauth, and need +peer)" : "");
}

bool HasNewsFor(const cluster::SlotMap& known, const cluster::SlotMap& other) {
  return known.MergedWith(other).value_or(std::nullopt).has_value();
}

}  // namespace

bool Greeter::Step() {
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  bool awaits_first = false;
  for (const cluster::Group& group : layout->map().groups()) {
    for (const cluster::Node& node : group.nodes) {
      if (layout->IsSelf(node)) continue;
      Greeting& greeting = greetings_[node.id];
      if (greeting.answer.valid()) {
        Hear(node.address, group.name, greeting);
      } else if (std::chrono::steady_clock::now() >= greeting.next) {
        greeting.transfer_id = layout->record->transfer ? layout->record->transfer->id : "";
        greeting.answer = parts_.peers.Ask(node.address, {"PEER", "HELLO"}, kHelloPatience);
      }
      awaits_first |= !greeting.has_ended_once;
    }
  }
  return awaits_first;
}

void Greeter::Hear(const config::Address& node, const std::string& group, Greeting& greeting) {
  if (greeting.answer.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  const remote::Peers::Answer answer = greeting.answer.get();
  const absl::StatusOr<cluster::Hello> hello = HelloIn(answer);
  const bool is_refused = remote::TakesNoPart(answer);
  greeting.next =
      std::chrono::steady_clock::now() + (is_refused ? kPeriodAfterRefusal : kHelloPeriod);
  greeting.has_ended_once = true;
  if (hello.ok() && parts_.CheckLeads().ok()) Heed(node, group, *hello, greeting.transfer_id);
  parts_.topology.NoteHello(node, hello);
}

void Greeter::Heed(const config::Address& node, const std::string& group,
                   const cluster::Hello& hello, const std::string& transfer_id) {
  const cluster::Hello own = own_hello_();
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  const auto is_abandoned = [&](const std::optional<Transfer>& transfer) {
    return transfer && transfer->is_incoming() && transfer->id == transfer_id &&
           transfer->group == group && hello.leads && hello.move_id != transfer_id;
  };
  const auto tell = [&] {
    if (hello.leads && !own.map.empty())
      parts_.peers.Ask(node, {"PEER", "MAP", own.map}, kHelloPatience, [](const auto&) {});
  };
  if (!hello.has_map) return tell();
  if (hello.map.empty() || (hello.map == own.map && !is_abandoned(layout->record->transfer)))
    return;

  const absl::StatusOr<cluster::SlotMap> theirs = cluster::SlotMap::Decode(hello.map);
  if (!theirs.ok()) return;
  if (HasNewsFor(*theirs, layout->map())) tell();
  if (!HasNewsFor(layout->map(), *theirs) && !is_abandoned(layout->record->transfer)) return;

  const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
  if (!parts_.CheckWritable().ok()) return;
  changes::Journal journal(parts_.persistence.changes());
  const absl::Status merged = parts_.membership().Merge(*theirs, journal);
  journal.Commit();
  // A move that had given the slots away would have been finished by that merge.
  std::optional<Transfer> transfer = parts_.transfer();
  if (!merged.ok() || !is_abandoned(transfer)) return;
  spdlog::warn("Group {} has given its move up, so the keys that came from it are dropped", group);
  transfer->stage = Transfer::Stage::kDropping;
  parts_.SetTransfer(std::move(transfer));
}

}  // namespace footfall::migration
