// The sketch's operations by themselves, with their data in the cache.
#include "sketch/hll/kernels.h"

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "sketch/hll/redis_bytes.h"
#include "sketch/hll/simd.h"
#include "sketch/hll/sketch.h"

namespace footfall::hll {
namespace {

constexpr std::size_t kSparseMaxBytes = 3000;

std::vector<Register> Visitors(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Register> visitors(count);
  for (Register& visitor : visitors) visitor = Hash(std::to_string(random()));
  return visitors;
}

Sketch SketchOf(std::size_t visitors, std::uint64_t seed = 0) {
  Sketch sketch;
  for (const Register each : Visitors(visitors, seed)) sketch.Raise(each, kSparseMaxBytes);
  return sketch;
}

template <typename Operation>
void Measure(benchmark::State& state, Operation operation) {
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(operation());
    benchmark::ClobberMemory();
  }
}

void HashElement(benchmark::State& state) {
  const std::string element(state.range(0), 'x');
  Measure(state, [&] { return Hash(element); });
}
BENCHMARK(HashElement)->ArgName("bytes")->Arg(8)->Arg(36);

void AddNewVisitors(benchmark::State& state) {
  const std::vector<Register> visitors = Visitors(state.range(0), 0);
  Measure(state, [&] {
    Sketch sketch;
    for (const Register each : visitors) sketch.Raise(each, kSparseMaxBytes);
    return sketch.dense();
  });
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(AddNewVisitors)->ArgName("visitors")->Arg(100)->Arg(1000)->Arg(3000)->Arg(100'000);

void CountSketch(benchmark::State& state) {
  const Sketch sketch = SketchOf(state.range(0));
  Measure(state, [&] { return sketch.registers().Estimate(); });
}
BENCHMARK(CountSketch)->ArgName("visitors")->Arg(100)->Arg(1000)->Arg(3000)->Arg(100'000);

void CountUnionOfDays(benchmark::State& state) {
  std::vector<Sketch> days(state.range(0));
  std::vector<const Sketch*> pointers;
  for (Sketch& day : days) {
    day = SketchOf(state.range(1), pointers.size());
    pointers.push_back(&day);
  }
  Measure(state, [&] { return CountUnion(pointers); });
}
BENCHMARK(CountUnionOfDays)
    ->ArgNames({"days", "visitors"})
    ->ArgsProduct({{7, 30}, {20, 500, 1000, 3000, 50'000}});

void MergeWeek(benchmark::State& state) {
  std::vector<Sketch> days(7);
  std::vector<const Sketch*> pointers;
  for (Sketch& day : days) {
    day = SketchOf(state.range(0), pointers.size());
    pointers.push_back(&day);
  }
  Measure(state, [&] {
    Sketch week;
    week.Merge(pointers, kSparseMaxBytes);
    return week.dense();
  });
}
BENCHMARK(MergeWeek)->ArgName("visitors")->ArgsProduct({{4, 200, 1000, 3000, 50'000}});

void SurveyAllRanks(benchmark::State& state) {
  const Sketch sketch = SketchOf(100'000);
  Union all(sketch.registers());
  Measure(state, [&] { return SurveyRanks(all.ranks()); });
}
BENCHMARK(SurveyAllRanks);

// Enough different ones that the CPU cannot learn their branches.
std::vector<Sketch> SketchesOf(std::size_t visitors) {
  std::vector<Sketch> sketches(32);
  for (std::size_t i = 0; i < sketches.size(); ++i) sketches[i] = SketchOf(visitors, i);
  return sketches;
}

void EncodeBytes(benchmark::State& state) {
  const std::vector<Sketch> sketches = SketchesOf(state.range(0));
  std::size_t turn = 0;
  Measure(state, [&] { return Encode(sketches[turn++ % sketches.size()]); });
}
BENCHMARK(EncodeBytes)->ArgName("visitors")->ArgsProduct({{4, 100, 500, 1500, 3000, 100'000}});

void DecodeBytes(benchmark::State& state) {
  std::vector<std::string> strings;
  for (const Sketch& sketch : SketchesOf(state.range(0))) strings.push_back(Encode(sketch));
  std::size_t turn = 0;
  Measure(state, [&] { return Decode(strings[turn++ % strings.size()]).ok(); });
}
BENCHMARK(DecodeBytes)->ArgName("visitors")->ArgsProduct({{4, 100, 500, 1500, 3000, 100'000}});

}  // namespace
}  // namespace footfall::hll

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("SIMD", std::string(footfall::hll::SimdTarget()));
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
