#include "server/migration/parts.h"

#include <utility>

#include "data/series/policy_text.h"

namespace footfall::migration {

absl::Status Parts::CheckLeads() const {
  const replication::Role& role = replication.role();
  if (role.is_replica()) return Error("this node is a replica");
  if (role.fence() != replication::Fence::kNone) return Error("{}", Explain(role.fence()));
  return absl::OkStatus();
}

absl::Status Parts::CheckWritable() const {
  FOOTFALL_RETURN_IF_ERROR(CheckLeads());
  return keyspace.is_read_only() ? absl::UnavailableError("writes are paused") : absl::OkStatus();
}

void Parts::Store(GroupRecord record) const {
  changes::Journal journal(persistence.changes());
  membership().Store(std::move(record), journal);
  journal.Commit();
}

void Parts::SetTransfer(std::optional<Transfer> changed) const {
  GroupRecord record = membership().record();
  record.transfer = std::move(changed);
  Store(std::move(record));
}

std::string Parts::DigestOfPolicies() const {
  return series::DigestOf(catalogue.stored_policies().in_force);
}

}  // namespace footfall::migration
