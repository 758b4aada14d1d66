#include "sketch/hll/sparse_kernels.h"

#include <algorithm>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "sketch/hll/redis_bytes.h"
#include "unit/sketch/hll/every_target.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

class SparseKernelTest : public EveryTarget {
 protected:
  static std::string CodeOf(const Model& model) { return model.Bytes().substr(kHeaderSizeBytes); }

  static std::vector<Register> ListOf(const Model& model) { return ListAtLeast({model.ranks}, 1); }

  // Gaps on both sides of each opcode's limit, and gaps whose second byte looks like any opcode.
  Model WithRuns(std::size_t runs, std::size_t longest_run, std::size_t highest_rank) {
    constexpr std::array<std::size_t, 11> kGaps = {0, 0, 1, 2, 63, 64, 65, 128, 129, 256, 257};
    Model model;
    for (std::size_t index = 0; runs > 0 && index < kRegisterCount; --runs) {
      index += kGaps[Between(random_, 0, kGaps.size() - 1)];
      const auto rank = static_cast<std::uint8_t>(Between(random_, 1, highest_rank));
      for (std::size_t left = Between(random_, 1, longest_run); left > 0; --left, ++index) {
        if (index < kRegisterCount) model.ranks[index] = rank;
      }
    }
    return model;
  }

  // Whether it is usual. If so, its registers must be written just so.
  static bool ExpectNoOtherSpellingIsUsual(const std::string& code) {
    RegisterList sorted;
    if (!ReadUsualSparse(code, sorted)) return false;
    Model model;
    for (const Register r : sorted.ToVector()) model.ranks.at(r.index) = r.rank;
    EXPECT_EQ(CodeOf(model), code);
    return true;
  }

  // Usual opcodes for that many registers, which begin and end with a rank 9 or 10.
  static std::string Filler(std::size_t registers) {
    std::string code;
    for (; registers > 1000; registers -= 513) code += "\xa0\x41\xff";
    const std::size_t zeros_less_one = registers - 3;
    return code + '\xa0' + static_cast<char>(kLongZerosFlag | zeros_less_one >> 8) +
           static_cast<char>(zeros_less_one) + '\xa4';
  }

  // With one lane, no code is usual.
  static bool CanShuffle() { return GetParam() != HWY_SCALAR; }

  Random random_{1};
};

INSTANTIATE_TEST_SUITE_P(Targets, SparseKernelTest, SparseKernelTest::Targets(),
                         SparseKernelTest::NameOf);

TEST_P(SparseKernelTest, WritesAndReadsRunsAndGapsOfEveryLength) {
  std::vector<Model> models = {Model{}, Foreign(random_, 1, 32), Foreign(random_, 32, 32),
                               Foreign(random_, 0, 1)};
  for (const std::size_t runs : {1, 2, 7, 8, 9, 16, 31, 32, 33, 40, 1000}) {
    for (const std::size_t longest_run : {1, 4, 13}) {
      models.push_back(WithRuns(runs, longest_run, 2));
      models.push_back(WithRuns(runs, longest_run, 32));
    }
  }
  for (Model& model : models) {
    model.dense = false;
    const std::vector<Register> sorted = ListOf(model);
    RegisterList written(sorted);
    std::string code(SparseSize(written), '\0');
    WriteSparse(written, code);
    ASSERT_EQ(code, CodeOf(model));
    RegisterList read;
    EXPECT_EQ(ReadSparse(code, read), SparseSpelling::kAsWritten);
    EXPECT_TRUE(read.ToVector() == sorted);
  }
}

TEST_P(SparseKernelTest, TheCodesOfRealVisitorsAreUsual) {
  for (const std::size_t visitors : {100, 200, 500, 1000, 1600}) {
    const Model model = Visited(random_, visitors);
    RegisterList sorted;
    ASSERT_EQ(ReadUsualSparse(CodeOf(model), sorted), CanShuffle()) << visitors;
    EXPECT_TRUE(sorted.ToVector() == (CanShuffle() ? ListOf(model) : std::vector<Register>()));
  }
}

// Their gaps are mostly too long to be usual.
TEST_P(SparseKernelTest, ReadsTheCodesOfAFewVisitors) {
  for (const std::size_t visitors : {0, 1, 30}) {
    const Model model = Visited(random_, visitors);
    RegisterList sorted;
    ASSERT_EQ(ReadSparse(CodeOf(model), sorted), SparseSpelling::kAsWritten) << visitors;
    EXPECT_TRUE(sorted.ToVector() == ListOf(model));
  }
}

TEST_P(SparseKernelTest, ACodeOfTheLongestRunsStaysWithinTheBuffer) {
  for (const std::size_t size : {3967, 3968, 3969, 4094, 4095, 4096, 4097}) {
    std::string code;
    for (std::size_t i = 0; i < size; ++i) code += i % 2 == 0 ? '\x83' : '\x87';
    RegisterList sorted;
    EXPECT_EQ(ReadSparse(code, sorted) != SparseSpelling::kInvalid, size == 4096);
  }
}

// The changes keep the number of registers, or often do, so that other spellings come up.
TEST_P(SparseKernelTest, AChangedCodeIsUsualOnlyIfItWouldBeWrittenSo) {
  const std::vector<std::pair<std::string, std::string>> respellings = {
      {"\x01", {0, 0}},     {"\x3f", "\x40\x3f"},        {"\x40\x40", {0, 0x3f}},
      {"\x81", "\x80\x80"}, {"\x83", "\x80\x82"},        {"\x40\x7f", "\x3f\x3f"},
      {"\x01", "\x40\x01"}, {"\x40\x80", "\x3f\x40\x40"}};
  int usual = 0;
  for (int round = 0; round < 400; ++round) {
    std::string code = CodeOf(WithRuns(1000, 2, 30));
    const auto place = [&] { return Between(random_, 0, code.size() - 1); };
    const auto& [from, to] = respellings[round / 4 % respellings.size()];
    if (round % 4 == 0) code[place()] = static_cast<char>(random_());
    if (round % 4 == 1) std::swap(code[place()], code[place()]);
    if (round % 4 == 2) code += static_cast<char>(random_());
    if (round % 4 == 3 && code.find(from) != std::string::npos)
      code.replace(code.find(from), from.size(), to);

    usual += ExpectNoOtherSpellingIsUsual(code) ? 1 : 0;
  }
  EXPECT_EQ(usual > 0, CanShuffle());
}

// They stand at the start, across the end of a vector, and at the very end.
TEST_P(SparseKernelTest, AnyThreeBytesAreUsualOnlyIfTheyWouldBeWrittenSo) {
  const std::string bytes = {0, 0x3f, 0x40, 0x46, 0x47, '\x80', '\x83', '\x86', '\xfc'};
  const auto registers_in = [](std::string_view code) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
      const auto byte = static_cast<std::uint8_t>(code[i]);
      if (byte >= kRankFlag) {
        count += byte % kMaxRankRun + 1;
      } else if (byte < kLongZerosFlag) {
        count += byte + 1;
      } else if (++i < code.size()) {
        count += (byte - kLongZerosFlag) * 256 + static_cast<std::uint8_t>(code[i]) + 1;
      }
    }
    return count;
  };
  std::string start;
  while (start.size() < 62) start += "\xa0\xa4";

  int usual = 0;
  for (std::size_t i = 0; i < bytes.size() * bytes.size() * bytes.size(); ++i) {
    const std::size_t base = bytes.size();
    const std::string three = {bytes[i % base], bytes[i / base % base], bytes[i / base / base]};
    const std::size_t rest = kRegisterCount - registers_in(three);
    for (const std::string& code : {three + Filler(rest), start + three + Filler(rest - 62),
                                    Filler(rest) + three, Filler(rest + 1) + three}) {
      usual += ExpectNoOtherSpellingIsUsual(code) ? 1 : 0;
    }
  }
  EXPECT_EQ(usual > 100, CanShuffle());
}

TEST_P(SparseKernelTest, ACodeWhoseRegistersWrapRoundIsInvalid) {
  RegisterList sorted;
  EXPECT_EQ(ReadSparse(Filler(5 * kRegisterCount), sorted), SparseSpelling::kInvalid);
}

}  // namespace
}  // namespace footfall::hll
