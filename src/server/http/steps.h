#pragma once

#include <string_view>

#include "base/status.h"
#include "data/calendar/period.h"
#include "server/http/json.h"
#include "server/http/local_client.h"
#include "server/http/message.h"

namespace footfall::http {

// What the labels of a trend or of cohorts stand for, in the request's series and period.
class Steps {
 public:
  // For a request that its command has accepted.
  static absl::StatusOr<Steps> Of(LocalClient& client, const Request& request);

  // Gives the step's `label`, `first-day` and `last-day`, and whether the period has `clipped` it.
  Json Describe(std::string_view label) const;
  // Hours and minutes never do.
  bool MayHaveHighPrecision(std::string_view label) const;

 private:
  Steps(calendar::Days period, bool has_high_precision)
      : period_(period), has_high_precision_(has_high_precision) {}

  calendar::Days period_;
  bool has_high_precision_;
};

}  // namespace footfall::http
