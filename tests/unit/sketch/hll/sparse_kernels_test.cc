#include "sketch/hll/sparse_kernels.h"

#include <algorithm>
#include <string>
#include <vector>

#include <gtest/gtest.h>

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

  Random random_{1};
  RegisterBuffer room_;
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
    std::string code(SparseSize(sorted), '\0');
    WriteSparse(sorted, code);
    ASSERT_EQ(code, CodeOf(model));
    const SparseContent content = ReadSparse(code, room_).value();
    EXPECT_TRUE(content.is_as_written);
    EXPECT_TRUE(std::ranges::equal(content.sorted, sorted));
  }
}

TEST_P(SparseKernelTest, TheCodesOfRealVisitorsAreUsual) {
  for (const std::size_t visitors : {0, 1, 30, 100, 200, 500, 1600}) {
    const Model model = Visited(random_, visitors);
    const std::optional<std::size_t> size = ReadUsualSparse(CodeOf(model), room_);
    ASSERT_TRUE(size) << visitors;
    EXPECT_TRUE(std::ranges::equal(std::span(room_).first(*size), ListOf(model)));
  }
}

TEST_P(SparseKernelTest, ACodeOfTheLongestRunsStaysWithinTheBuffer) {
  for (const std::size_t size : {4094, 4095, 4096, 4097}) {
    std::string code;
    for (std::size_t i = 0; i < size; ++i) code += i % 2 == 0 ? '\x83' : '\x87';
    EXPECT_EQ(ReadSparse(code, room_).has_value(), size == 4096);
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
    std::string code = CodeOf(WithRuns(60, 4, 5));
    const auto place = [&] { return Between(random_, 0, code.size() - 1); };
    const auto& [from, to] = respellings[round / 4 % respellings.size()];
    if (round % 4 == 0) code[place()] = static_cast<char>(random_());
    if (round % 4 == 1) std::swap(code[place()], code[place()]);
    if (round % 4 == 2) code += static_cast<char>(random_());
    if (round % 4 == 3 && code.find(from) != std::string::npos)
      code.replace(code.find(from), from.size(), to);

    const std::optional<std::size_t> size = ReadUsualSparse(code, room_);
    if (!size) continue;
    ++usual;
    Model model;
    for (const Register r : std::span(room_).first(*size)) model.ranks.at(r.index) = r.rank;
    ASSERT_EQ(CodeOf(model), code);
  }
  EXPECT_GT(usual, 0);
}

}  // namespace
}  // namespace footfall::hll
