// Applies what a primary sends, for one connection to it.
//
// Each step holds a shard lock, and first checks that the role's term is still its own. REPLICAOF
// takes every lock, so nothing is applied after it has answered.
#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "formats/resp/request_parser.h"
#include "server/remote/channel.h"
#include "server/replication/local_server.h"
#include "server/replication/replication.h"

namespace footfall::replication {

// A failure is kUnavailable or kDataLoss if another connection may do better, and kAborted if
// the primary has lost data that this server has.
class Applier {
 public:
  Applier(const LocalServer& server, Role::Term term, remote::Channel& primary)
      : server_(server), term_(term), primary_(primary), replayer_(server.new_replayer()) {}

  // One of these comes first. The snapshot replaces the data only once it is whole.
  absl::Status TakeSnapshot(Mark mark);
  absl::Status Continue(const Mark& mark);

  // Applies the whole commands and transactions in the channel's input.
  absl::Status ApplyInput();

  Offset offset() const { return offset_; }
  // Whether the primary has asked for an acknowledgement since the last call.
  bool TakeAckRequest() { return std::exchange(ack_requested_, false); }
  // The same for its word that it has paused its writes.
  bool TakeDrainedNotice() { return std::exchange(is_drained_, false); }

 private:
  absl::StatusOr<int> StageSnapshot(persistence::Loader& loader);
  absl::Status CheckForLostData(const Mark& mark) const;
  absl::Status OnCommand(resp::Arguments args);
  absl::Status Apply(std::span<const resp::Arguments> commands);
  absl::Status Skip(resp::Arguments args, const absl::Status& why);
  absl::Status CheckTerm() const;
  Feed& feed() const { return server_.replication.feed(); }

  const LocalServer& server_;
  const Role::Term term_;
  remote::Channel& primary_;
  const std::unique_ptr<StreamReplayer> replayer_;
  Offset offset_ = 0;
  bool ack_requested_ = false;
  bool is_drained_ = false;
  std::set<std::string> skipped_names_;

  resp::RequestParser parser_;
  std::size_t parsed_bytes_ = 0;  // Of the input. A transaction stays there until it is whole.
  bool in_transaction_ = false;
  std::vector<std::vector<std::string>> queued_;
};

}  // namespace footfall::replication
