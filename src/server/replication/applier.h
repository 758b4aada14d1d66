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
#include "server/dispatch/replayer.h"
#include "server/dispatch/services.h"
#include "server/remote/channel.h"
#include "server/replication/replication.h"

namespace footfall::follow {

// A failure is kUnavailable or kDataLoss if another connection may do better.
class Applier {
 public:
  Applier(const commands::Services& services, replication::Role::Term term,
          remote::Channel& primary)
      : services_(services), term_(term), primary_(primary), replayer_(services) {}

  // One of these comes first. The snapshot replaces the data only once it is whole.
  absl::Status TakeSnapshot(replication::Mark mark);
  absl::Status Continue(const replication::Mark& mark);

  // Applies the whole commands and transactions in the channel's input.
  absl::Status ApplyInput();

  replication::Offset offset() const { return offset_; }
  // Whether the primary has asked for an acknowledgement since the last call.
  bool TakeAckRequest() { return std::exchange(ack_requested_, false); }

 private:
  absl::StatusOr<int> StageSnapshot();
  absl::Status OnCommand(resp::Arguments args);
  absl::Status Apply(std::span<const resp::Arguments> commands);
  absl::Status Skip(resp::Arguments args, const absl::Status& why);
  absl::Status CheckTerm() const;
  replication::Feed& feed() const { return services_.replication.feed(); }

  const commands::Services& services_;
  const replication::Role::Term term_;
  remote::Channel& primary_;
  commands::Replayer replayer_;
  replication::Offset offset_ = 0;
  bool ack_requested_ = false;
  std::set<std::string> skipped_names_;

  resp::RequestParser parser_;
  std::size_t parsed_bytes_ = 0;  // Of the input. A transaction stays there until it is whole.
  bool in_transaction_ = false;
  std::vector<std::vector<std::string>> queued_;
};

}  // namespace footfall::follow
