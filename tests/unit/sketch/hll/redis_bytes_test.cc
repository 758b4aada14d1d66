#include "sketch/hll/redis_bytes.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

constexpr auto kNotASketch = absl::StatusCode::kInvalidArgument;
constexpr auto kCorrupt = absl::StatusCode::kDataLoss;

std::string SparseWith(const std::string& code) { return Model{}.Bytes().substr(0, 16) + code; }

// Decodes a copy with no slack, so that ASan sees a read past the end.
absl::StatusCode Verdict(std::string_view bytes) {
  const std::vector<char> copy(bytes.begin(), bytes.end());
  const std::string_view view(copy.data(), copy.size());
  const absl::StatusCode code = Decode(view).status().code();
  EXPECT_TRUE(code == absl::StatusCode::kOk || !DecodeExact(view));
  return code;
}

// The ranks that a sparse code spells, however many.
std::vector<std::uint8_t> Spelled(std::string_view code) {
  std::vector<std::uint8_t> ranks;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const int byte = static_cast<std::uint8_t>(code[i]);
    if (byte < 64) {
      ranks.resize(ranks.size() + byte + 1);
    } else if (byte >= 128) {
      ranks.resize(ranks.size() + byte % 4 + 1, static_cast<std::uint8_t>(byte / 4 - 31));
    } else if (++i < code.size()) {
      const int length = (byte - 64) * 256 + static_cast<std::uint8_t>(code[i]) + 1;
      ranks.resize(ranks.size() + length);
    } else {
      return {};
    }
  }
  return ranks;
}

TEST(RedisBytesTest, EveryFormRoundTripsWithItsHeader) {
  Random random(1);
  std::vector<Model> models = {Crowded(random, 3), Crowded(random, 30), Foreign(random, 0, 63),
                               Foreign(random, 63, 63), Foreign(random, 1, 32)};
  models.back().dense = false;
  for (const std::size_t visitors : {0, 1, 4, 5, 300, 3000, 9000}) {
    models.push_back(Visited(random, visitors));
    models.push_back(models.back());
    models.back().dense = true;
  }
  for (Model& model : models) {
    model.unused = "\xff\0\x07"s;
    model.cached_count = random() >> 1;
    model.stale = random() % 2 == 0;
    const std::optional<Sketch> sketch = DecodeExact(model.Bytes());
    ASSERT_TRUE(sketch);
    EXPECT_TRUE(Agree(*sketch, model));
  }
}

TEST(RedisBytesTest, OtherSpellingsDecodeButAreNotExact) {
  Model model;
  std::fill_n(model.ranks.begin(), 5, 1);
  for (const std::string& code : {"\x80\x83\x7f\xfa"s,                 // 1 + 4, not 4 + 1.
                                  "\x83\x80\x00\x7f\xf9"s,             // Zeros in two runs.
                                  "\x83\x80\x40\x00\x7f\xf8\x00"s}) {  // One zero in two bytes.
    EXPECT_TRUE(Agree(Decode(SparseWith(code)).value(), model));
    EXPECT_FALSE(DecodeExact(SparseWith(code)));
  }
}

TEST(RedisBytesTest, AWrongHeaderOrDenseLengthIsNotASketch) {
  const std::string dense = Model{.dense = true}.Bytes();
  for (const std::string& bytes :
       {""s, "HYLL"s, "an ordinary string of some length"s, dense + '\0', "hYLL" + dense.substr(4),
        "HYLL\2" + dense.substr(5), "HYLL\xff" + dense.substr(5)}) {
    EXPECT_EQ(Verdict(bytes), kNotASketch);
  }
}

TEST(RedisBytesTest, RunsThatDoNotMakeEveryRegisterAreCorrupt) {
  std::string wraps_32_bits = "\x7f\xff";
  for (int i = 0; i < 1 << 18; ++i) wraps_32_bits += "\x7f\xff";
  for (const std::string& code :
       {""s, "\x7f\xfe"s, "\x7f\xff\x00"s, "\x7f\xff\x80"s, "\x7f\xfe\x81"s, "\x7f\xff\x40"s,
        "\x7f\xff\x7f\xff"s, std::string(12288, '\0'), std::string(4097, '\xff'), wraps_32_bits}) {
    EXPECT_EQ(Verdict(SparseWith(code)), kCorrupt);
  }
}

TEST(RedisBytesTest, TruncationAtAnyByteIsRefused) {
  Random random(2);
  for (const Model& model : {Visited(random, 300), Crowded(random, 0)}) {
    const std::string bytes = model.Bytes();
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_EQ(Verdict(std::string_view(bytes).substr(0, size)),
                size < 16 || model.dense ? kNotASketch : kCorrupt);
    }
  }
}

TEST(RedisBytesTest, MutatedCodesAreAcceptedJustWhenTheySpellEveryRegister) {
  Random random(3);
  const std::string original = Visited(random, 150).Bytes().substr(16);
  int accepted = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string code = original;
    const auto place = [&] { return Between(random, 0, code.size() - 1); };
    if (round % 4 == 0) code[place()] = static_cast<char>(random());
    if (round % 4 == 1) code.insert(place(), 1, static_cast<char>(random()));
    if (round % 4 == 2) code.erase(place(), 1);
    if (round % 4 == 3) std::swap(code[place()], code[place()]);

    const std::vector<std::uint8_t> ranks = Spelled(code);
    if (ranks.size() != 16384) {
      ASSERT_EQ(Verdict(SparseWith(code)), kCorrupt);
      continue;
    }
    ++accepted;
    Model model;
    std::ranges::copy(ranks, model.ranks.begin());
    ASSERT_EQ(Encode(Decode(SparseWith(code)).value()), model.Bytes());
    ASSERT_EQ(DecodeExact(SparseWith(code)).has_value(), SparseWith(code) == model.Bytes());
  }
  EXPECT_GT(accepted, 20);
}

TEST(RedisBytesTest, StoringACountChangesNothingElse) {
  std::string bytes = Model{.unused = "abc"}.Bytes();
  StoreCachedCount(bytes, 0x0102030405060708);
  EXPECT_EQ(bytes, "HYLL\1abc\x08\x07\x06\x05\x04\x03\x02\x01\x7f\xff");
}

}  // namespace
}  // namespace footfall::hll
