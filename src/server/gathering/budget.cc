#include "server/gathering/budget.h"

namespace footfall::gathering {

Budget::Account::~Account() {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.held_bytes_ -= held_bytes_;
}

std::optional<std::string_view> Budget::Account::Charge(std::size_t bytes) {
  const std::scoped_lock lock(budget_.mutex_);
  if (held_bytes_ + bytes > budget_.most_bytes_) return kTooLarge;
  if (budget_.held_bytes_ + bytes > budget_.most_bytes_) return kNoRoom;
  held_bytes_ += bytes;
  budget_.held_bytes_ += bytes;
  return std::nullopt;
}

}  // namespace footfall::gathering
