#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "data/calendar/policy.h"
#include "sketch/fine/id_key.h"
#include "sketch/fine/token.h"

namespace footfall::series {

// Those of one command's visitors.
using TokenList = absl::InlinedVector<fine::Token, 32>;

// Why a keyring does not serve the policy, and what to do.
std::string DescribeLackOfKey(const calendar::Policy& policy);

// The id keys that this server has been given. They are never stored, logged or sent. Immutable.
class Keyring {
 public:
  // Takes the keys out of the configuration's policies, and leaves their fingerprints.
  explicit Keyring(std::vector<calendar::Policy>& policies);

  // False if the policy names a key that it lacks, or lacks the key that it should name.
  bool Serves(const calendar::Policy& policy) const {
    if (policy.identity.key_fingerprint.empty()) return !policy.ignores_configured_key;
    return Find(policy) != nullptr;
  }

  // For a policy that it serves: gives each id's register, and at high precision its token.
  void Hash(const calendar::Policy& policy, std::span<const std::string_view> ids,
            std::span<hll::Register> registers, TokenList& tokens) const;

 private:
  const fine::IdKey* Find(const calendar::Policy& policy) const;

  std::vector<std::shared_ptr<const fine::IdKey>> keys_;
};

}  // namespace footfall::series
