#include "data/series/keyring.h"

#include <cstddef>
#include <utility>

#include "base/check.h"

namespace footfall::series {

std::string DescribeLackOfKey(const calendar::Policy& policy) {
  if (policy.ignores_configured_key) {
    return "the configuration has an id key, but they were counted without one; remove "
           "id-key-file, "
           "and give it to a new series under another glob";
  }
  return fmt::format("this server lacks the id key {}; give it with id-key-file",
                     policy.identity.key_fingerprint);
}

Keyring::Keyring(std::vector<calendar::Policy>& policies) {
  for (calendar::Policy& policy : policies) {
    if (policy.id_key_file.empty()) continue;
    FOOTFALL_CHECK(policy.id_key != nullptr);
    policy.identity.key_fingerprint = policy.id_key->fingerprint();
    policy.id_key_file.clear();
    keys_.push_back(std::exchange(policy.id_key, nullptr));
  }
}

void Keyring::Hash(const calendar::Policy& policy, std::span<const std::string_view> ids,
                   std::span<hll::Register> registers, TokenList& tokens) const {
  const fine::IdKey* key = Find(policy);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const fine::HashedId hashed = HashId(ids[i], key, policy.has_high_precision);
    registers[i] = hashed.raised;
    if (policy.has_high_precision) tokens.push_back(hashed.token);
  }
}

const fine::IdKey* Keyring::Find(const calendar::Policy& policy) const {
  for (const std::shared_ptr<const fine::IdKey>& key : keys_) {
    if (key->fingerprint() == policy.identity.key_fingerprint) return key.get();
  }
  return nullptr;
}

}  // namespace footfall::series
