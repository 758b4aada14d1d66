#pragma once

#include <span>

#include "data/keyspace/database.h"
#include "data/keyspace/series_hooks.h"
#include "data/series/live_policies.h"
#include "data/series/roll_up.h"

namespace footfall::series {

// Finds the series that a dated key belongs to, and keeps its ledger right as keys come and go.
// Thread-safe.
class Lifecycle final : public keyspace::SeriesHooks {
 public:
  Lifecycle(keyspace::Keyspace& keyspace, const LivePolicies& policies)
      : keyspace_(keyspace), policies_(policies) {}

  bool HasDeadlineOfPolicy(const keyspace::Entry& entry) const override;
  Verdict OnExpiry(const keyspace::Entry& entry, int database,
                   const keyspace::Context& context) override;
  void OnEviction(const keyspace::Entry& entry, int database,
                  const keyspace::Context& context) override;
  void OnCreated(const keyspace::Entry& entry, int database,
                 const keyspace::Context& context) override;
  void OnDeleted(const keyspace::Key& key, bool was_sketch, int database,
                 const keyspace::Context& context) override;
  void OnOverwriting(const keyspace::Entry& entry, int database,
                     const keyspace::Context& context) override;
  void ExpireRelated(std::span<const keyspace::Key> keys, int database,
                     const keyspace::Context& context) override;

  // Call it before a replica runs its primary's DEL of that key, which is how Redis reports an
  // expiry.
  void BeforeDeletionByPrimary(const keyspace::Database& database, const keyspace::Key& key);

 private:
  Verdict Depart(Departure::Cause cause, const keyspace::Entry& entry,
                 const keyspace::Database& database);
  void ExpireDaysOf(const keyspace::Database& database, const calendar::SplitName& roll_up);

  keyspace::Keyspace& keyspace_;
  const LivePolicies& policies_;
};

}  // namespace footfall::series
