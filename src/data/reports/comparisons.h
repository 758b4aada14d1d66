// The questions that need more than a union. Each is answered at high precision if all its sets
// have that. At standard precision two sets can be compared, and three cannot.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/reports/visitors.h"
#include "sketch/fine/cohorts.h"

namespace footfall::series {

struct Overlap {
  fine::Cardinality both;
  std::uint64_t only_a = 0;
  std::uint64_t only_b = 0;
};

Overlap OverlapOf(const Visitors& a, const Visitors& b);

struct Newcomers {
  fine::Cardinality fresh;
  std::uint64_t returning = 0;  // The two add up to the count of the visitors.
};

Newcomers NewcomersOf(const Visitors& visitors, const Visitors& earlier);

// These two are empty if they would need high precision.

// For each step, those who are in it and in all before it.
std::optional<std::vector<fine::Cardinality>> FunnelOf(std::span<const Visitors> steps);
// See fine::FollowCohorts.
std::optional<std::vector<fine::Cohort>> CohortsOf(std::span<const Visitors> steps,
                                                   std::span<const Visitors> earlier);

}  // namespace footfall::series
