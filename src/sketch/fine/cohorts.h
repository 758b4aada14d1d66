#pragma once

#include <span>
#include <vector>

#include "sketch/fine/set.h"

namespace footfall::fine {

// The visitors of one step, such as a day or a week.
struct Cohort {
  Cardinality size;
  std::vector<Cardinality> returning;  // Those who are in each later step too.
};

// A cohort for each step. `earlier` is empty, or has a set for each step, and then a cohort leaves
// out the visitors of its own set and of those before it.
std::vector<Cohort> FollowCohorts(std::span<const Set> steps, std::span<const Set> earlier);

}  // namespace footfall::fine
