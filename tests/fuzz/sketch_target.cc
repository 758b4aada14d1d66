// Sketch bytes, against the plain model of the unit tests. An input is three choices, some
// operations, and then the bytes:
//
//   0  how often to repeat the body before it is fitted to 16,384 registers, or 0 to leave it be
//   1  how far a sparse string may grow, or 255 for no limit
//   2  the number of operations, of four bytes each
#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/check.h"
#include "fuzz/target.h"
#include "sketch/hll/redis_bytes.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

constexpr std::size_t kDenseBodyBytes = kRegisterCount * 6 / 8;
constexpr std::size_t kOperationBytes = 4;

struct SparseRun {
  std::size_t length;
  std::uint8_t rank;
};

// Consumes one opcode. Empty if the code ends before it or in it.
std::optional<SparseRun> TakeRun(std::string_view& code) {
  if (code.empty()) return {};
  const std::size_t first = fuzz::TakeByte(code);
  if (first >= 128) return {{first % 4 + 1, static_cast<std::uint8_t>((first - 128) / 4 + 1)}};
  if (first < 64) return {{first + 1, 0}};
  if (code.empty()) return {};
  return {{(first - 64) * 256 + fuzz::TakeByte(code) + 1, 0}};
}

bool ReadRuns(std::string_view code, Model& model) {
  std::size_t index = 0;
  while (!code.empty()) {
    const std::optional<SparseRun> run = TakeRun(code);
    if (!run || index + run->length > kRegisterCount) return false;
    std::fill_n(&model.ranks[index], run->length, run->rank);
    index += run->length;
  }
  return index == kRegisterCount;
}

void ReadSixBits(std::string_view body, Model& model) {
  for (std::size_t index = 0; index < kRegisterCount; index += 4) {
    std::uint32_t bits = 0;
    for (const int shift : {0, 8, 16}) bits |= std::uint32_t{fuzz::TakeByte(body)} << shift;
    for (std::size_t i = 0; i < 4; ++i, bits /= 64) model.ranks[index + i] = bits % 64;
  }
}

std::optional<Model> ModelOf(std::string_view bytes) {
  if (bytes.size() < kHeaderSizeBytes || !bytes.starts_with("HYLL")) return {};
  const std::uint64_t count = LoadWord(&bytes[8]);
  Model model{.dense = bytes[4] == 0,
              .unused = std::string(bytes.substr(5, 3)),
              .cached_count = count % kStaleBit,
              .stale = count >= kStaleBit};
  const std::string_view body = bytes.substr(kHeaderSizeBytes);
  if (model.dense && body.size() == kDenseBodyBytes) {
    ReadSixBits(body, model);
  } else if (bytes[4] != 1 || !ReadRuns(body, model)) {
    return {};
  }
  return model;
}

// Cuts or pads a code to 16,384 registers, a sum that hardly any mutation would keep.
std::string FittedCode(std::string_view code) {
  std::size_t missing = kRegisterCount;
  std::size_t kept = 0;
  for (std::string_view rest = code;; kept = code.size() - rest.size()) {
    const std::optional<SparseRun> run = TakeRun(rest);
    if (!run || run->length > missing) break;
    missing -= run->length;
  }
  std::string fitted(code.substr(0, kept));
  if (missing-- > 0) fitted += {static_cast<char>(64 + missing / 256), static_cast<char>(missing)};
  return fitted;
}

// What a dense body lacks is filled with its last three bytes, which are four registers.
std::string Fitted(std::string_view bytes, int repeats) {
  if (repeats == 0 || bytes.size() < kHeaderSizeBytes + 3) return std::string(bytes);
  const std::string header(bytes.substr(0, kHeaderSizeBytes));
  std::string body;
  for (int i = 0; i < repeats; ++i) body += bytes.substr(kHeaderSizeBytes);
  if (header[4] != 0) return header + FittedCode(body);
  while (body.size() < kDenseBodyBytes) body += bytes.substr(bytes.size() - 3);
  return header + body.substr(0, kDenseBodyBytes);
}

struct Twins {
  Sketch sketch;
  Model model;
  std::size_t limit;
};

void CheckAgree(const Twins& twins) {
  if (const testing::AssertionResult result = Agree(twins.sketch, twins.model); !result) {
    CheckFailed(result.message(), __FILE__, __LINE__);
  }
}

// The first byte picks one of the two sketches and what is done to it; the rest are a register.
void Operate(std::string_view operation, std::array<Twins, 2>& both) {
  const int choice = fuzz::TakeByte(operation);
  auto& [sketch, model, limit] = both[choice % 2];
  const Twins& other = both[1 - choice % 2];
  if (choice >= 252) {
    sketch.Merge(std::array{&other.sketch}, limit);
    model.Merge({&other.model}, limit);
  } else if (choice >= 248) {
    model.stale = true;  // A count that came with the bytes is never believed.
    FOOTFALL_CHECK(sketch.Count() == model.Count());
  } else {
    const std::size_t high = fuzz::TakeByte(operation);
    const std::size_t index = (high * 256 + fuzz::TakeByte(operation)) % kRegisterCount;
    const Register r = At(index, fuzz::TakeByte(operation) % (kMaxRank + 1));
    FOOTFALL_CHECK(sketch.Covers(r) == (model.ranks[index] >= r.rank));
    FOOTFALL_CHECK(sketch.Raise(r, limit) == model.Raise(r, limit));
  }
}

void CheckUnion(const std::array<Twins, 2>& both) {
  Model all;
  std::ranges::transform(both[0].model.ranks, both[1].model.ranks, all.ranks.begin(),
                         std::ranges::max);
  FOOTFALL_CHECK(CountUnion(std::array{&both[0].sketch, &both[1].sketch}) == all.Estimate());
}

void CheckSketch(std::string_view input) {
  const int repeats = fuzz::TakeByte(input);
  const std::size_t room = fuzz::TakeByte(input);
  const std::size_t operation_count = fuzz::TakeByte(input) % 32;
  const std::string_view operations = input.substr(0, operation_count * kOperationBytes);
  const fuzz::ExactCopy copy(Fitted(input.substr(operations.size()), repeats));
  const std::string_view bytes = copy.view();

  const std::optional<Model> model = ModelOf(bytes);
  const absl::StatusOr<Sketch> sketch = Decode(bytes);
  FOOTFALL_CHECK(sketch.ok() == model.has_value());
  FOOTFALL_CHECK(DecodeExact(bytes).has_value() == (model && model->Bytes() == bytes));
  if (!model) return;
  if (!model->dense) FOOTFALL_CHECK(!DescribeSparse(bytes.substr(kHeaderSizeBytes)).empty());

  const auto limit_for = [room](const Sketch& start) {
    return room == 255 ? kNoLimit : EncodedSize(start) + room - 2;
  };
  std::array both = {Twins{*sketch, *model, limit_for(*sketch)},
                     Twins{Sketch(), Model(), limit_for(Sketch())}};
  CheckAgree(both[0]);
  if (operations.empty()) return;
  for (std::size_t at = 0; at < operations.size(); at += kOperationBytes) {
    Operate(operations.substr(at, kOperationBytes), both);
  }
  for (const Twins& twins : both) CheckAgree(twins);
  CheckUnion(both);
}

std::vector<std::string> SketchSeeds() {
  const std::string operations = fuzz::Choices({8,                              //
                                                0,   0, 1, 1, 0,   0, 2, 1,     // Two neighbours,
                                                1,   0, 3, 1, 1,   9, 0, 32,    // two in the other,
                                                248, 0, 0, 0, 252, 0, 0, 0,     // count and merge,
                                                253, 0, 0, 0, 0,   1, 0, 45});  // and turn dense.
  Random random(1);
  std::vector<std::string> seeds;
  const auto add = [&](std::uint8_t repeats, std::uint8_t room, const Model& model) {
    seeds.push_back(fuzz::Choices({repeats, room}) + operations + model.Bytes().substr(0, 112));
  };
  add(0, 4, Model());
  add(1, 100, Visited(random, 3));
  add(1, 8, Visited(random, 30));
  add(60, 255, Visited(random, 8000));
  add(128, 0, Crowded(random, 4));
  add(2, 0, Foreign(random, 0, kMaxRank));
  return seeds;
}

}  // namespace
}  // namespace footfall::hll

footfall::fuzz::Target footfall::fuzz::SketchTarget() {
  return {
      .check = hll::CheckSketch,
      .seeds = hll::SketchSeeds(),
      .dictionary = {"HYLL\x01", "\x7f\xff", "\x3f", "\x83\x83", "\xff\xff\xff", "\xf3\x3c\xcf"},
      .max_input_bytes = 256,
  };
}
