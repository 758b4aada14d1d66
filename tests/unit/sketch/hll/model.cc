#include "unit/sketch/hll/model.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sketch/hll/redis_bytes.h"

namespace footfall::hll {
namespace {

struct Opcode {
  int first;
  int length;
  int rank;
};

std::vector<Opcode> OpcodesOf(const Model& model) {
  const std::uint8_t* ranks = model.ranks.data();
  std::vector<Opcode> opcodes;
  for (int first = 0, end = 0; first < 16384; first = end) {
    const int rank = ranks[first];
    const int limit = rank == 0 ? 16384 : std::min(first + 4, 16384);
    while (end < limit && ranks[end] == rank) ++end;
    opcodes.push_back({first, end - first, rank});
  }
  return opcodes;
}

std::size_t OpcodeSize(int length) {
  if (length == 0) return 0;
  return length > 64 ? 2 : 1;
}

// Whether cutting the register out of its opcode lengthens the string past the limit.
bool CutOverflows(const Model& model, int index, std::size_t sparse_max_bytes) {
  std::size_t before = 16;
  std::size_t after = 16;
  for (const Opcode& opcode : OpcodesOf(model)) {
    const int left = index - opcode.first;
    const int right = opcode.length - left - 1;
    before += OpcodeSize(opcode.length);
    after += left >= 0 && right >= 0 ? OpcodeSize(left) + 1 + OpcodeSize(right)
                                     : OpcodeSize(opcode.length);
  }
  return after > before && after > sparse_max_bytes;
}

double ModelSigma(double x) {
  if (x == 1) return INFINITY;
  double sum = x;
  for (int k = 1; k < 64; ++k) {
    x *= x;
    sum += std::ldexp(x, k - 1);
  }
  return sum;
}

double ModelTau(double x) {
  if (x == 0) return 0;
  double sum = 1 - x;
  for (int k = 1; k < 64; ++k) {
    x = std::sqrt(x);
    sum -= std::ldexp(std::pow(1 - x, 2), -k);
  }
  return sum / 3;
}

}  // namespace

bool Model::Raise(Register r, std::size_t sparse_max_bytes) {
  if (ranks[r.index] >= r.rank) return false;
  dense = dense || r.rank > 32 ||
          (sparse_max_bytes != kNoLimit && CutOverflows(*this, r.index, sparse_max_bytes));
  ranks[r.index] = r.rank;
  stale = true;
  return true;
}

void Model::Merge(const std::vector<const Model*>& sources, std::size_t sparse_max_bytes) {
  for (const Model* source : sources) dense = dense || source->dense;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    std::uint8_t highest = 0;
    for (const Model* source : sources) highest = std::max(highest, source->ranks[index]);
    Raise(At(index, highest), sparse_max_bytes);
  }
  stale = true;
}

std::uint64_t Model::Count() {
  if (stale) cached_count = Estimate();
  stale = false;
  return cached_count;
}

std::uint64_t Model::Estimate() const {
  constexpr double kM = 16384;
  std::array<int, 64> with_rank{};
  for (const std::uint8_t rank : ranks) ++with_rank[rank];
  double z = kM * ModelTau(1 - with_rank[51] / kM);
  for (int rank = 50; rank >= 1; --rank) z = 0.5 * (z + with_rank[rank]);
  z += kM * ModelSigma(with_rank[0] / kM);
  const double count = std::round(0.721347520444481703680 * kM * kM / z);
  return count >= std::ldexp(1, 63) ? INT64_MAX : static_cast<std::uint64_t>(count);
}

std::string Model::Bytes() const {
  std::string bytes = "HYLL" + std::string(1, dense ? '\0' : '\1') + unused;
  const auto append = [&](std::uint64_t byte) { bytes += static_cast<char>(byte & 0xff); };
  for (int shift = 0; shift < 56; shift += 8) append(cached_count >> shift);
  append((cached_count >> 56) + (stale ? 128 : 0));

  if (dense) {
    std::uint64_t pending = 0;
    int bits = 0;
    for (const std::uint64_t rank : ranks) {
      pending |= rank << bits;
      for (bits += 6; bits >= 8; bits -= 8, pending >>= 8) append(pending);
    }
    return bytes;
  }
  for (const auto [first, length, rank] : OpcodesOf(*this)) {
    if (rank > 0) {
      append(128 + 4 * (rank - 1) + length - 1);
    } else {
      if (length > 64) append(64 + (length - 1) / 256);
      append((length - 1) % 256);
    }
  }
  return bytes;
}

Sketch Model::ToSketch() const { return Decode(Bytes()).value(); }

testing::AssertionResult Agree(const Sketch& sketch, const Model& model) {
  const auto differ = [](const std::string& what, std::uint64_t actual, std::uint64_t expected) {
    return testing::AssertionFailure() << what << " is " << actual << ", not " << expected;
  };
  for (std::uint16_t index = 0; index < 16384; ++index) {
    const std::uint8_t rank = sketch.RankAt(index);
    if (rank != model.ranks[index]) {
      return differ("register " + std::to_string(index), rank, model.ranks[index]);
    }
  }
  const std::string bytes = model.Bytes();
  const std::uint64_t estimate = sketch.registers().Estimate();
  if (sketch.dense() != model.dense) return differ("dense", sketch.dense(), model.dense);
  if (EncodedSize(sketch) != bytes.size()) return differ("size", EncodedSize(sketch), bytes.size());
  if (estimate != model.Estimate()) return differ("the estimate", estimate, model.Estimate());
  if (Encode(sketch) != bytes) return testing::AssertionFailure() << "the bytes differ";
  return testing::AssertionSuccess();
}

Register Visitor(Random& random) {
  const std::uint64_t bits = random();
  return At(bits >> 50, 1 + std::countr_zero(bits | std::uint64_t{1} << 31));
}

Model Visited(Random& random, std::size_t visitors) {
  Model model;
  for (std::size_t i = 0; i < visitors; ++i) model.Raise(Visitor(random), kNoLimit);
  return model;
}

Model Crowded(Random& random, int doublings) {
  Model model{.dense = true};
  for (std::uint8_t& rank : model.ranks) {
    // A register is at most k with probability exp(-2^(doublings - k)).
    const double uniform = std::ldexp(static_cast<double>(random() >> 12) + 0.5, -52);
    const double k = std::ceil(doublings - std::log2(-std::log(uniform)));
    rank = static_cast<std::uint8_t>(std::clamp(k, 0.0, 51.0));
  }
  return model;
}

Model Foreign(Random& random, std::size_t low, std::size_t high) {
  Model model{.dense = true};
  for (std::uint8_t& rank : model.ranks)
    rank = static_cast<std::uint8_t>(Between(random, low, high));
  return model;
}

}  // namespace footfall::hll
