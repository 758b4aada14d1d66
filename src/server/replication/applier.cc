#include "server/replication/applier.h"

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "base/text.h"
#include "data/keyspace/shard_lock.h"
#include "data/persistence/persistence.h"
#include "formats/rdb/decoder.h"
#include "server/replication/history_file.h"
#include "server/replication/lost_keys.h"

namespace footfall::replication {
namespace {

using keyspace::ShardLock;

constexpr keyspace::ShardSet kAnyShard = keyspace::OnlyShard(0);

// These say something about the link, or to subscribers that Footfall cannot have.
bool ChangesNothing(resp::Arguments args) {
  return EqualsIgnoringCase(args[0], "ping") || EqualsIgnoringCase(args[0], "replconf") ||
         EqualsIgnoringCase(args[0], "spublish");
}

void PutBack(std::string_view bytes, resp::Buffer& input) {
  const std::string later{input.view()};
  input.Clear();
  input.Append(bytes);
  input.Append(later);
}

}  // namespace

absl::Status Applier::CheckTerm() const {
  if (server_.replication.role().term() == term_) return absl::OkStatus();
  return absl::UnavailableError("the role has changed");
}

absl::Status Applier::TakeSnapshot(Mark mark) {
  persistence::Loader loader = server_.persistence.NewLoader();
  const absl::StatusOr<int> database = StageSnapshot(loader);
  absl::Status status = Annotate(database.status(), "cannot take its snapshot");
  if (status.ok()) status = CheckForLostData(mark);
  const auto adopt = [&] {
    const ShardLock lock(server_.keyspace, keyspace::kAllShards);
    status = CheckTerm();
    if (!status.ok()) return;
    mark.database = *database;
    server_.keyspace.AdoptStaged();
    feed().Restart(mark);
    changes::Journal journal(server_.persistence.changes());
    status = server_.catalogue.Open(loader.is_from_first_release(),
                                    {.now_ms = server_.clock.NowMillis(), .journal = &journal});
    status.Update(server_.on_data_replaced());
  };
  // The log has the old data, so what comes next must not be added to it.
  if (status.ok() && !server_.persistence.rewriter().WithAofOff(adopt)) {
    status = absl::UnavailableError("the server is stopping");
  }
  if (status.ok()) return Continue(mark);
  const ShardLock lock(server_.keyspace, keyspace::kAllShards);
  server_.keyspace.DropStaged();
  return status;
}

// It comes as "$LENGTH" and the RDB, or as "$EOF:MARK", the RDB and the mark again.
absl::StatusOr<int> Applier::StageSnapshot(persistence::Loader& loader) {
  const absl::StatusOr<std::string> header = primary_.ReadLine();
  if (!header.ok()) return header.status();
  const std::string end_mark = header->starts_with("$EOF:") ? header->substr(5) : "";
  const auto length = header->starts_with('$') ? ParseInteger(header->substr(1)) : std::nullopt;
  if (end_mark.empty() && !length) return absl::UnavailableError("it sent " + Quoted(*header));

  rdb::Decoder in(primary_);
  absl::StatusOr<int> database = loader.StageSnapshot(in);
  if (!database.ok()) return database;
  const bool ends_here =
      length ? std::cmp_equal(in.offset(), *length) : in.Bytes(end_mark.size()) == end_mark;
  FOOTFALL_RETURN_IF_ERROR(in.status());
  if (!ends_here) return absl::DataLossError("it does not end where it should");
  PutBack(in.PeekAtLeast(0), primary_.input());
  return database;
}

// Within one history every change was meant. A primary that has restarted has a new one.
absl::Status Applier::CheckForLostData(const Mark& mark) const {
  if (mark.id == RecallHistoryId(server_)) return absl::OkStatus();
  const ShardLock lock(server_.keyspace, keyspace::kAllShards);
  FOOTFALL_RETURN_IF_ERROR(CheckTerm());
  if (server_.replication.role().status().link.may_lose_data) return absl::OkStatus();
  const int percent = PercentOfKeysLostByStaged(server_.keyspace, server_.slots_moved_by_staged(),
                                                server_.clock.NowMillis());
  if (percent <= 50) return absl::OkStatus();
  return absl::AbortedError(fmt::format(
      "it has lost {}% of the keys that are here, so this server keeps its data. To use that, "
      "promote this server: with SENTINEL FAILOVER under Sentinel, and otherwise with REPLICAOF NO "
      "ONE. To discard it, send REPLICAOF with the primary's address",
      percent));
}

absl::Status Applier::Continue(const Mark& mark) {
  const ShardLock lock(server_.keyspace, kAnyShard);
  FOOTFALL_RETURN_IF_ERROR(CheckTerm());
  feed().ContinueAs(mark.id);
  offset_ = mark.offset;
  replayer_->set_database(mark.database);
  return absl::OkStatus();
}

absl::Status Applier::ApplyInput() {
  using Outcome = resp::RequestParser::Outcome;
  replayer_->BeginBatch();
  while (parsed_bytes_ < primary_.input().size()) {
    const Outcome outcome =
        parser_.Parse(primary_.input().view().substr(parsed_bytes_), {config::kLargestBulkBytes});
    if (outcome == Outcome::kIncomplete) break;
    if (outcome == Outcome::kError) return Error("its stream is malformed: {}", parser_.error());
    parsed_bytes_ += parser_.request_bytes();
    FOOTFALL_RETURN_IF_ERROR(OnCommand(parser_.arguments()));
  }
  primary_.input().Trim();
  return absl::OkStatus();
}

absl::Status Applier::OnCommand(resp::Arguments args) {
  if (args.empty() || ChangesNothing(args)) {
    ack_requested_ |= args.size() > 1 && EqualsIgnoringCase(args[1], "getack");
    is_drained_ |= args.size() > 2 && args[2] == "drained";
    return in_transaction_ ? absl::OkStatus() : Apply({});
  }
  if (EqualsIgnoringCase(args[0], "multi")) {
    in_transaction_ = true;
    return absl::OkStatus();
  }
  if (!in_transaction_) return Apply({&args, 1});
  if (!EqualsIgnoringCase(args[0], "exec")) {
    queued_.emplace_back(args.begin(), args.end());
    return absl::OkStatus();
  }

  in_transaction_ = false;
  const std::vector<std::vector<std::string>> queued = std::exchange(queued_, {});
  std::vector<std::vector<std::string_view>> words;
  words.reserve(queued.size());
  for (const auto& command : queued) words.emplace_back(command.begin(), command.end());
  return Apply(std::vector<resp::Arguments>(words.begin(), words.end()));
}

// The parsed bytes join the history under the same locks, so a snapshot always has a true offset.
absl::Status Applier::Apply(std::span<const resp::Arguments> commands) {
  keyspace::ShardSet shards = 0;
  for (const resp::Arguments args : commands) {
    const absl::StatusOr<keyspace::ShardSet> needed = replayer_->ShardsOf(args);
    if (!needed.ok() && !replayer_->MayLeaveOut(needed.status()))
      return Skip(args, needed.status());
    shards |= needed.value_or(keyspace::kAllShards);
  }

  const ShardLock lock(server_.keyspace, shards != 0 ? shards : kAnyShard);
  FOOTFALL_RETURN_IF_ERROR(CheckTerm());
  absl::Status status;
  for (const resp::Arguments args : commands) {
    status = replayer_->RunLocked(args);
    if (!status.ok()) status = Skip(args, status);
    if (!status.ok()) break;
  }
  replayer_->Commit();
  if (!status.ok()) {
    feed().Abandon();  // The data is not the primary's, at this offset or any other.
    return status;
  }
  feed().Relay(primary_.input().view().substr(0, parsed_bytes_), replayer_->database());
  offset_ += static_cast<Offset>(parsed_bytes_);
  primary_.input().Consume(std::exchange(parsed_bytes_, 0));
  return absl::OkStatus();
}

// Fails unless the command may be left out.
absl::Status Applier::Skip(resp::Arguments args, const absl::Status& why) {
  constexpr std::size_t kMostNames = 1000;
  if (!replayer_->MayLeaveOut(why)) {
    if (!absl::IsUnimplemented(why)) return why;
    return Error("{}; to follow the rest and lose what it does, set skip-unsupported-types to yes",
                 Message(why));
  }
  if (skipped_names_.size() < kMostNames && skipped_names_.insert(ToUpper(args[0])).second) {
    spdlog::warn("Leaving out what the primary sends, here and from now on: {}", Message(why));
  }
  server_.replication.role().UpdateLink(term_, [](Link& link) { ++link.skipped_commands; });
  return absl::OkStatus();
}

}  // namespace footfall::replication
