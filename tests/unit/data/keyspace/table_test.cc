#include "data/keyspace/table.h"

#include <map>
#include <random>
#include <string>

#include <gtest/gtest.h>

namespace footfall::keyspace {
namespace {

// A table beside a model of it, with hashes that the seed decides.
class CheckedTable {
 public:
  explicit CheckedTable(unsigned seed) : random_(seed) {}

  const Table& table() const { return table_; }
  const std::map<std::string, std::uint32_t>& model() const { return model_; }

  void InsertOne() {
    const std::string name = std::to_string(++inserted_);
    // Some hashes repeat, and some lie at the very ends.
    const auto hash =
        static_cast<std::uint32_t>(random_() % 8 == 0 ? random_() % 3 - 1 : random_());
    table_.Insert(Entry::Create({name, hash}, Value(0), kNoDeadline));
    model_.emplace(name, hash);
  }

  std::string ExtractOne() {
    auto chosen = model_.lower_bound(std::to_string(random_() % inserted_));
    if (chosen == model_.end()) chosen = model_.begin();
    std::string name = chosen->first;
    EXPECT_EQ(table_.Extract(*table_.Find({name, chosen->second}))->name(), name);
    EXPECT_EQ(table_.Find({name, chosen->second}), nullptr);
    model_.erase(chosen);
    return name;
  }

 private:
  std::mt19937 random_;
  Table table_;
  std::map<std::string, std::uint32_t> model_;
  unsigned inserted_ = 0;
};

TEST(TableTest, FindsEveryEntryAtEveryStepOfGrowingAndShrinking) {
  CheckedTable checked(1);
  for (int step = 0; step < 1200; ++step) {
    step < 600 ? checked.InsertOne() : static_cast<void>(checked.ExtractOne());
    ASSERT_EQ(checked.table().size(), checked.model().size());
    for (const auto& [name, hash] : checked.model()) {
      ASSERT_NE(checked.table().Find({name, hash}), nullptr) << "step " << step;
    }
  }
}

TEST(TableTest, ShrinksAsItEmpties) {
  CheckedTable checked(2);
  for (int i = 0; i < 20'000; ++i) checked.InsertOne();
  while (checked.table().size() > 10) checked.ExtractOne();
  EXPECT_LE(checked.table().allocated_bytes(), 256 * sizeof(void*));
}

TEST(TableTest, AScanVisitsEachLastingEntryOnceAcrossResizes) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    CheckedTable checked(seed);
    for (int i = 0; i < 300; ++i) checked.InsertOne();
    auto lasting = checked.model();
    std::map<std::string, int> visits;
    int step = static_cast<int>(seed) * 10;
    for (Table::Position at = 0; at < Table::kEnd; ++step) {
      at = checked.table().VisitBucket(at,
                                       [&](Entry& entry) { ++visits[std::string(entry.name())]; });
      for (int i = 0; i < 7; ++i) {
        const bool growing = step % 300 < 120 || checked.model().size() < 20;
        growing ? checked.InsertOne() : static_cast<void>(lasting.erase(checked.ExtractOne()));
      }
    }
    for (const auto& [name, count] : visits) ASSERT_EQ(count, 1) << "seed " << seed;
    for (const auto& [name, hash] : lasting) ASSERT_TRUE(visits.contains(name)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace footfall::keyspace
