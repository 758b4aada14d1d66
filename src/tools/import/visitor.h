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
  Visitor(std::string_view id, const calendar::Policy& policy)
      : id_(id), hashed_(HashId(id, policy.id_key.get(), policy.has_high_precision)) {}

  std::string_view id() const { return id_; }
  hll::Register ToRegister() const { return hashed_.raised; }
  // 0 at standard precision.
  fine::Token token() const { return hashed_.token; }

 private:
  std::string_view id_;
  fine::HashedId hashed_;
};

}  // namespace footfall::importer
