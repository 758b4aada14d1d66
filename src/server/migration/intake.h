#pragma once

#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "formats/resp/request_parser.h"
#include "server/migration/parts.h"

namespace footfall::migration {

// The target's side of a move: see move.h. The keys go straight into the database, and so into the
// AOF and to the replicas. Their slots are foreign until the map gives them to this group.
//
// Each function needs every shard lock, and a server that is writable. A failure is kUnavailable if
// it is worth asking again.
class Intake {
 public:
  explicit Intake(const Parts& parts) : parts_(parts) {}

  // Gives the stage that the move is in. The source asks again until that is kCopying.
  absl::StatusOr<Transfer> Expect(const Transfer& move, std::string_view digest_of_policies);

  // `replay` runs and logs one command of the batch.
  absl::Status Import(std::string_view id, std::string_view batch,
                      absl::FunctionRef<absl::Status(resp::Arguments)> replay);

  absl::Status Seal(std::string_view id, std::string_view digest_of_policies);

 private:
  absl::Status CheckReady(const Transfer& move) const;
  absl::Status CheckPolicies(std::string_view digest) const;
  absl::StatusOr<Transfer> FindCopy(std::string_view id) const;
  absl::Status MergeLosses(resp::Arguments args) const;

  const Parts& parts_;
  // The move that this process has had every batch of, as the primary in that term. After a restart
  // or a failover, the stored keys may lack the last ones.
  std::string id_;
  replication::Role::Term term_ = 0;
};

}  // namespace footfall::migration
