#include "server/replication/history.h"

#include <random>

#include <gtest/gtest.h>

namespace footfall::replication {
namespace {

TEST(HistoryTest, GivesBackAnyPartThatItKeeps) {
  constexpr Offset kStart = 77;
  std::mt19937_64 random(7);
  History history;
  history.Restart("a", kStart);
  std::string all;
  for (int round = 0; round < 300; ++round) {
    const std::string bytes(random() % (round % 9 == 0 ? 40'000 : 500), static_cast<char>(round));
    history.Append(bytes);
    all += bytes;
    const Offset wanted = history.end() - static_cast<Offset>(random() % 60'000);
    const Offset had = history.begin();
    history.KeepFrom(wanted);
    ASSERT_LE(history.begin(), std::max(wanted, had));
    ASSERT_GE(history.begin(), wanted - 16'384);

    const Offset from =
        history.begin() + static_cast<Offset>(random() % (history.end() - history.begin() + 1));
    const std::size_t most_bytes = random() % 50'000;
    resp::Buffer out;
    const Offset next = history.CopyTo(out, from, most_bytes);
    ASSERT_EQ(out.view(), all.substr(from - kStart, most_bytes));
    ASSERT_EQ(next, from + std::ssize(out));
  }
}

TEST(HistoryTest, AnOldIdIsGoodOnlyUpToThePromotion) {
  History history;
  EXPECT_FALSE(history.CanContinue(history.id(), 0));
  history.Restart("a", 10);
  history.Append("12345");
  history.Branch("b");
  history.Append("678");
  EXPECT_TRUE(history.CanContinue("a", 15));
  EXPECT_FALSE(history.CanContinue("a", 16));
  EXPECT_TRUE(history.CanContinue("b", 18));
  EXPECT_FALSE(history.CanContinue("b", 19));
  EXPECT_FALSE(history.CanContinue("b", 9));
  EXPECT_FALSE(history.CanContinue("c", 15));
  history.Abandon();
  EXPECT_FALSE(history.CanContinue("b", 18));
}

}  // namespace
}  // namespace footfall::replication
