// Prints the tables in docs/internals/accuracy.md.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "sketch/hll/overlap.h"
#include "unit/sketch/hll/simulation.h"

namespace footfall::hll {
namespace {

constexpr int kTrials = 2000;
constexpr std::array kPercentsShared = {0, 1, 10, 50, 90, 99, 100};

std::string WithCommas(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", WithCommas(number / 1000), number % 1000);
}

std::string Visitors(double number) {
  if (number < 9.95) return fmt::format("{:.1f}", number);
  return WithCommas(std::llround(number));
}

void PrintCounts() {
  fmt::print("| Visitors | Mean error | RMS error | Bounds, ± | Held |\n|---|---|---|---|---|\n");
  const Crowds crowds = DrawnCrowds(1);
  for (const std::uint64_t visitors :
       {30, 100, 300, 1000, 10'000, 30'000, 100'000, 1'000'000, 1'000'000'000}) {
    const Accuracy count = MeasureCount(crowds, visitors, 5 * kTrials);
    const double percent = 100 / static_cast<double>(visitors);
    fmt::print("| {} | {:+.2f}% | {:.2f}% | {:.2f}% | {:.1f}% |\n", WithCommas(visitors),
               count.mean_error * percent, count.rms_error * percent, count.half_width * percent,
               100 * count.coverage);
  }
}

void PrintOverlaps() {
  std::string errors = "| A | B |";
  std::string rule = "\n|---|---|";
  for (const int percent : kPercentsShared) {
    errors += fmt::format(" {}% |", percent);
    rule += "---|";
  }
  errors += rule;
  std::string bounds = errors;

  const Crowds crowds = DrawnCrowds(2);
  const std::vector<std::array<std::uint64_t, 2>> pairs = {{30, 30},
                                                           {100, 100},
                                                           {1000, 1000},
                                                           {10'000, 10'000},
                                                           {1'000'000, 1'000'000},
                                                           {30, 3000},
                                                           {100, 10'000},
                                                           {1000, 100'000},
                                                           {100'000, 1'000'000},
                                                           {100'000, 10'000'000},
                                                           {1000, 1'000'000},
                                                           {100, 1'000'000}};
  for (const auto [a, b] : pairs) {
    const std::string label = fmt::format("\n| {} | {} |", WithCommas(a), WithCommas(b));
    errors += label;
    bounds += label;
    for (const int percent : kPercentsShared) {
      const auto [both, subtraction] = MeasureOverlap(crowds, {a, b, a * percent / 100}, kTrials);
      errors += fmt::format(" {} ({}) |", Visitors(both.rms_error), Visitors(subtraction));
      bounds += fmt::format(" ±{}, {:.0f}% |", Visitors(both.half_width), 100 * both.coverage);
    }
  }
  fmt::print("\n{}\n\n{}\n", errors, bounds);
}

void PrintHashedBesideDrawn() {
  fmt::print("\n| A | B | Both | Registers | RMS error | Bounds, ± | Held |\n");
  fmt::print("|---|---|---|---|---|---|---|\n");
  for (const SetSizes sizes : {SetSizes{1000, 100'000, 100}, SetSizes{200'000, 200'000, 100'000}}) {
    for (const bool hashed : {true, false}) {
      const Accuracy both =
          MeasureOverlap(hashed ? HashedCrowds() : DrawnCrowds(3), sizes, kTrials).both;
      fmt::print("| {} | {} | {} | {} | {} | {} | {:.1f}% |\n", WithCommas(sizes.a),
                 WithCommas(sizes.b), WithCommas(sizes.both), hashed ? "Hashed" : "Drawn",
                 Visitors(both.rms_error), Visitors(both.half_width), 100 * both.coverage);
    }
  }
}

void PrintTime(const std::string& label, const Ranks& a, const Ranks& b) {
  std::vector<std::chrono::duration<double, std::micro>> times(kTrials);
  for (auto& time : times) {
    const auto start = std::chrono::steady_clock::now();
    EstimateOverlap(a, b);
    time = std::chrono::steady_clock::now() - start;
  }
  std::ranges::sort(times);
  fmt::print("| {} | {:.0f} µs |\n", label, times[kTrials / 2].count());
}

void PrintTimes() {
  fmt::print("\n| Sketches | Median time |\n|---|---|\n");
  const Crowds crowds = DrawnCrowds(4);
  for (const std::uint64_t visitors : {100, 10'000, 1'000'000}) {
    const Ranks shared = crowds(visitors / 2);
    const Ranks a = UnionOf(shared, crowds(visitors / 2));
    const Ranks b = UnionOf(shared, crowds(visitors / 2));
    PrintTime(WithCommas(visitors) + " visitors each, half shared", a, b);
  }
  std::mt19937_64 random(5);
  std::array<Ranks, 2> junk{};
  for (Ranks& ranks : junk) std::ranges::generate(ranks, [&] { return random() % (kMaxRank + 1); });
  PrintTime("Random ranks from 0 to 63", junk[0], junk[1]);
}

}  // namespace
}  // namespace footfall::hll

int main() {
  footfall::hll::PrintCounts();
  footfall::hll::PrintOverlaps();
  footfall::hll::PrintHashedBesideDrawn();
  footfall::hll::PrintTimes();
}
