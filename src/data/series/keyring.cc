#include "data/series/keyring.h"

#include <cstddef>
#include <utility>

#include "base/check.h"

namespace footfall::series {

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
    const auto pseudonym = key != nullptr ? key->PseudonymOf(ids[i]) : fine::IdKey::Pseudonym();
    const std::string_view id =
        key != nullptr ? std::string_view(pseudonym.data(), pseudonym.size()) : ids[i];
    registers[i] = policy.has_high_precision ? fine::Fold(tokens.emplace_back(fine::TokenOf(id)))
                                             : hll::Hash(id);
  }
}

const fine::IdKey* Keyring::Find(const calendar::Policy& policy) const {
  for (const std::shared_ptr<const fine::IdKey>& key : keys_) {
    if (key->fingerprint() == policy.identity.key_fingerprint) return key.get();
  }
  return nullptr;
}

}  // namespace footfall::series
