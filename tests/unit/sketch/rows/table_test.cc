#include "sketch/rows/table.h"

#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/estimator.h"
#include "sketch/rows/breakdown.h"
#include "sketch/rows/builder.h"

namespace footfall::rows {
namespace {

using Lines = std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t>>;

// Returns what the table would have logged.
std::string AddRandomVisits(Table& table, int count, std::mt19937_64& random) {
  std::string logged;
  for (; count > 0; --count) {
    const std::string page = "/article/" + std::to_string(random() % (1 + random() % 20'000));
    const std::string source = std::to_string(random() % 5);
    Visit visit{hll::Hash(std::to_string(random() % 50'000)), {{"page", page}, {"source", source}}};
    logged += table.Add(visit, kNoLimits);
  }
  return logged;
}

std::string BytesOf(const Table& table) {
  std::string bytes(table.size_bytes(), '\0');
  table.CopyTo(bytes);
  return bytes;
}

Lines LinesOf(const Table& table, Ranking ranking = {Order::kVisitors, SIZE_MAX}) {
  Lines lines;
  for (Line& line : BreakDown(Selection({{table.contents()}}, {}), "page", std::move(ranking))) {
    lines.emplace_back(std::move(line.name), line.visitors, line.views.value_or(0));
  }
  return lines;
}

TEST(RowTable, ItsLogItsBytesAndItsPackedFormAllMeanTheSame) {
  std::mt19937_64 random(1);
  Table table;
  const std::string logged = AddRandomVisits(table, 30'000, random);
  const Lines lines = LinesOf(table);
  const std::string unpacked = BytesOf(table);
  table.Tidy(0);
  const std::vector<SegmentBytes> segments = table.Tidy(60'000);
  ASSERT_GT(segments.size(), 1);
  table.Replace(segments, MergeSegments(segments));
  EXPECT_LT(table.size_bytes(), logged.size() / 2);

  for (const std::string& bytes : {logged, unpacked, BytesOf(table)}) {
    Table copy;
    EXPECT_TRUE(copy.Append(bytes));
    EXPECT_EQ(copy.views(), 30'000);
    EXPECT_EQ(copy.visitors().Estimate(), table.visitors().Estimate());
    EXPECT_EQ(LinesOf(copy), lines);
  }
}

TEST(RowTable, TheBestFewAreTheStartOfAll) {
  std::mt19937_64 random(2);
  Table table;
  AddRandomVisits(table, 20'000, random);
  for (const Order order : {Order::kVisitors, Order::kViews}) {
    const Lines all = LinesOf(table, {order, SIZE_MAX});
    for (const int limit : {1, 20, 3000}) {
      EXPECT_EQ(LinesOf(table, {order, static_cast<std::size_t>(limit)}),
                Lines(all.begin(), all.begin() + limit));
    }
  }
}

TEST(RowTable, BytesThatAreCutShortAreNeverWhole) {
  std::mt19937_64 random(3);
  Table table;
  AddRandomVisits(table, 20, random);
  Contents contents = table.contents();
  contents.PackVisits();
  const std::string_view segment = *contents.segments.at(0);
  for (std::size_t size = 1; size < segment.size(); ++size) {
    Table cut;
    EXPECT_FALSE(cut.Append(segment.substr(0, size)));
    EXPECT_FALSE(cut.contents().is_whole);
  }
}

// A breakdown rules values out by this, so it must hold for the highest ranks too.
TEST(RowTable, FewerRegistersThanTheBoundCannotReachACount) {
  hll::Ranks ranks{};
  for (std::size_t set = 1; set <= hll::kRegisterCount; set += 1 + set / 8) {
    std::fill_n(ranks.begin(), set, 30);
    EXPECT_LE(hll::FewestRegistersFor(hll::Registers(ranks).Estimate()), set);
  }
}

}  // namespace
}  // namespace footfall::rows
