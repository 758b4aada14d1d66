// Prints the table of high precision in docs/internals/accuracy.md.
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "unit/sketch/fine/trials.h"

namespace footfall::fine {
namespace {

struct Case {
  std::string_view sizes;  // Of A, B and C.
  Venn venn;
  int trials;
};

constexpr Case kCases[] = {
    {"20,000 each", {12'000, 12'000, 3000, 12'000, 3000, 3000, 2000}, 2000},
    {"100,000 each", {60'000, 60'000, 15'000, 60'000, 15'000, 15'000, 10'000}, 2000},
    {"1,000,000 each, sharing 1%", {985'000, 985'000, 5000, 985'000, 5000, 5000, 5000}, 1000},
    {"1,000,000, 50,000, 20,000", {975'000, 25'000, 15'000, 5000, 5000, 5000, 5000}, 1000},
    {"1,000,000, 10,000, 1,000", {994'750, 4750, 4750, 250, 250, 250, 250}, 1000},
    {"1,000,000, 200, 100", {999'875, 75, 75, 25, 25, 25, 25}, 1000},
    {"1,000, 1,000,000, 1,000,000", {250, 899'500, 250, 899'500, 250, 100'000, 250}, 1000},
    {"10,000,000, 20,000, 2,000", {9'989'500, 9500, 9500, 500, 500, 500, 500}, 2000},
};

}  // namespace
}  // namespace footfall::fine

int main() {
  using footfall::fine::kCases;
  fmt::print(
      "| A, B and C | Count | New | Cohort | New cohort | Funnel |\n|---|---|---|---|---|---|\n");
  for (const auto& [sizes, venn, trials] : kCases) {
    const auto scores = RunTrials(venn, trials, /*seed=*/1);
    std::string line = fmt::format("| {} |", sizes);
    for (const char* question : {"count", "new", "cohort", "new cohort", "funnel"}) {
      const footfall::fine::Score& score = scores.at(question);
      line += score.share_called_exact() == 1
                  ? " Exact |"
                  : fmt::format(" {:.2g}%, {:.1f}% |", 100 * score.relative_error(),
                                100 * score.coverage());
    }
    fmt::print("{}\n", line);
  }
}
