#include "data/series/ledger.h"

#include <random>

#include <gtest/gtest.h>

namespace footfall::series {
namespace {

TEST(LedgerTest, ItsBytesAreAsDocumented) {
  Ledger ledger;
  ledger.AddPart({Day::FromNumber(200), Day::FromNumber(202)}, Measure::kVisitors,
                 kItsWeek | kItsMonth);
  ledger.AddPart({Day::FromNumber(202), Day::FromNumber(202)}, Measure::kViews, kNoRollUp);
  ledger.NoteCreated(calendar::kAllTime, Measure::kVisitors);
  EXPECT_EQ(ledger.Encode(),
            std::string("\x01\xc8\x01\x01\x08\0\0\x88\x02\xb5\xfe\xff\x05\0\x01", 15));
}

TEST(LedgerTest, AnyBytesAreRefusedOrReadBackTheSame) {
  std::mt19937 random(3);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string bytes = "\x01";
    for (auto size = random() % 16; size > 0; --size)
      bytes += static_cast<char>(random() >> random() % 32);
    const std::optional<Ledger> ledger = Ledger::Decode(bytes);
    if (!ledger) continue;
    ++accepted;
    ASSERT_EQ(Ledger::Decode(ledger->Encode()).value().map(), ledger->map());
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_LT(accepted, 19'000);
  EXPECT_FALSE(Ledger::Decode("\x02").has_value());
}

TEST(LedgerTest, YearsOfScatteredLossesStayBoundedAndStayLost) {
  Ledger ledger;
  for (Day day(2020); day < Day(2026); day += 2)
    ledger.AddPart({day, day}, Measure::kVisitors, kNoRollUp);
  EXPECT_LE(ledger.map().runs().size(), Ledger::kMaxRuns);
  for (Day day(2020); day < Day(2026); day += 2) {
    ASSERT_TRUE(ledger.PartsOf(day, Measure::kVisitors).Has(kNoRollUp));
    if (day >= Day(2024)) {
      ASSERT_TRUE(ledger.PartsOf(day + 1, Measure::kVisitors).empty());
    }
  }
}

}  // namespace
}  // namespace footfall::series
