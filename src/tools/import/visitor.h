#pragma once

#include <string_view>

#include "data/calendar/policy.h"
#include "sketch/fine/id_key.h"
#include "sketch/fine/token.h"
#include "sketch/hll/register.h"

namespace footfall::importer {

// A visitor's id, hashed as a server with that policy would hash it, once for all the sketches that
// count it. It refers to the id.
class Visitor {
 public:
  Visitor(std::string_view id, const calendar::Policy& policy) : id_(id) {
    fine::IdKey::Pseudonym pseudonym;
    if (policy.id_key != nullptr) {
      pseudonym = policy.id_key->PseudonymOf(id);
      id = {pseudonym.data(), pseudonym.size()};
    }
    if (policy.has_high_precision) token_ = fine::TokenOf(id);
    register_ = policy.has_high_precision ? fine::Fold(token_) : hll::Hash(id);
  }

  std::string_view id() const { return id_; }
  hll::Register ToRegister() const { return register_; }
  // 0 at standard precision.
  fine::Token token() const { return token_; }

 private:
  std::string_view id_;
  hll::Register register_{};
  fine::Token token_ = 0;
};

}  // namespace footfall::importer
