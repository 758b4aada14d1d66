#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/series/keyring.h"
#include "data/series/lifecycle.h"
#include "data/series/live_policies.h"
#include "data/series/stored_policies.h"
#include "data/series/union_cache.h"

namespace footfall::series {

// Owns what all series share: the policies, the hooks that keep their ledgers right, and the cache.
//
// The policies are data, in a reserved key. Only a replica whose primary has none uses those of its
// own configuration. Unless it says otherwise, each function needs every shard, and logs what it
// changes.
class Catalogue {
 public:
  Catalogue(keyspace::Keyspace& keyspace, std::vector<Policy> configured,
            bool starts_in_cluster = false);
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;

  // These need no lock.
  const LivePolicies& policies() const { return policies_; }
  // It is the same object until they change.
  std::shared_ptr<const StoredPolicies> CopyOfStored() const;
  bool starts_in_cluster() const { return starts_in_cluster_; }
  const Keyring& keyring() const { return keyring_; }
  bool ConfiguresKeyFor(std::string_view match) const;
  Lifecycle& lifecycle() { return lifecycle_; }
  UnionCache& cache() { return cache_; }

  // Call it once all data has been loaded, from files or from a primary, and before any key
  // expires. A primary applies its configuration. It fails if the stored policies cannot be read,
  // or if the configuration would change the identity of a series.
  absl::Status Open(bool is_from_first_release, const keyspace::Context& context);

  // Call it after a replay has changed the policies' key, or may have. It needs only that key's
  // shard.
  absl::Status ReloadPolicies();
  // Call it on becoming a primary, so that the policies in use are stored.
  void Promote(const keyspace::Context& context);
  // Call it after a client's flush or swap of databases, since policies belong to none of them.
  void RestorePolicies(int other_database, const keyspace::Context& context);

  // For UV.POLICY. `after_each` is called between series, where the journal may be committed.
  const StoredPolicies& stored_policies() const { return stored_; }
  // It fails if a series that has data would change its identity.
  absl::Status CheckChange(const StoredPolicies& changed, const keyspace::Context& context);
  // It fails as that does, and then changes nothing.
  absl::Status ChangePolicies(StoredPolicies changed, const keyspace::Context& context,
                              absl::FunctionRef<void()> after_each);
  // Empty if there is no policy with that glob.
  std::optional<std::int64_t> ApplyPolicy(std::string_view match, const keyspace::Context& context,
                                          absl::FunctionRef<void()> after_each);

 private:
  // The series that have data, and whose identity under `before` cannot become that under `after`.
  std::vector<std::string> FindChangedIdentities(const PolicyList& before, const PolicyList& after,
                                                 const keyspace::Context& context);
  // Does nothing unless the data is that of release 0.1, and these are its first policies.
  void ConvertFirstRelease(const PolicyList& policies, const keyspace::Context& context,
                           absl::FunctionRef<void()> after_each);
  keyspace::KeyHandle OpenPoliciesKey(int database, const keyspace::Context& context);
  void StorePolicies(const keyspace::Context& context);
  void Publish(std::vector<Policy> policies);

  keyspace::Keyspace& keyspace_;
  std::vector<Policy> configured_;
  const Keyring keyring_{configured_};
  const bool starts_in_cluster_;
  StoredPolicies stored_;          // Under the shard of their key.
  mutable std::mutex copy_mutex_;  // A leaf.
  std::shared_ptr<const StoredPolicies> copy_of_stored_;
  LivePolicies policies_;
  Lifecycle lifecycle_{keyspace_, policies_};
  UnionCache cache_;
};

}  // namespace footfall::series
