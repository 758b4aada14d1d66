#include "data/keyspace/snapshot.h"

#include <map>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "data/keyspace/database.h"

namespace footfall::keyspace {
namespace {

constexpr int kDatabases = 2;
constexpr std::int64_t kStartMs = 1'800'000'000'000;

// By database and name: the bytes and the deadline.
using Contents = std::map<std::pair<int, std::string>, std::pair<std::string, std::int64_t>>;

void Record(Contents& contents, int database, std::string_view name, const Value& value,
            std::int64_t deadline_ms) {
  std::string scratch;
  const bool first =
      contents.try_emplace({database, std::string(name)}, value.View(scratch), deadline_ms).second;
  EXPECT_TRUE(first) << name << " was given twice";
}

// Needs every lock.
Contents ReadDirectly(Keyspace& keyspace) {
  Contents contents;
  for (int index = 0; index < kDatabases; ++index) {
    Database database(keyspace, index, {0});
    database.Scan(0, SIZE_MAX, [&](std::string_view name) {
      const KeyHandle key = database.Open(keyspace.MakeKey(name));
      Record(contents, index, name, key.value(), key.deadline_ms());
    });
  }
  return contents;
}

// Makes every kind of change, under the locks that a command would take.
class RandomWriter {
 public:
  RandomWriter(Keyspace& keyspace, unsigned seed) : keyspace_(keyspace), random_(seed) {}

  void Write(int changes) {
    for (int i = 0; i < changes; ++i) random_() % 400 == 0 ? ChangeMany() : ChangeOne();
  }

 private:
  // Few tags make large partitions, which take a snapshot several batches.
  std::string Name() { return fmt::format("{{{}}}{}", random_() % 3, random_() % 600); }
  int AnyDatabase() { return static_cast<int>(random_() % kDatabases); }

  void ChangeMany() {
    if (random_() % 2 == 0) {
      keyspace_.ExpireSome(kStartMs + 2000, journal_);
      keyspace_.FreeFlushed();
      return;
    }
    const ShardLock lock(keyspace_, kAllShards);
    random_() % 16 == 0 ? keyspace_.Flush(AnyDatabase()) : keyspace_.Swap(0, 1);
  }

  void ChangeOne() {
    const std::string names[] = {Name(), Name()};
    const Key source = keyspace_.MakeKey(names[0]);
    const Key target = keyspace_.MakeKey(names[1]);
    const ShardLock lock(keyspace_, OnlyShard(source.shard()) | OnlyShard(target.shard()));
    Database database(keyspace_, AnyDatabase(), {kStartMs});
    KeyHandle key = database.Open(source);
    const auto choice = random_() % 6;
    if (!key.exists() || choice == 0) {
      key.Set(Value(hll::Sketch()), kNoDeadline);
    } else if (choice == 1 && key.value().sketch() != nullptr) {
      key.Modify([&](Value& value) { value.sketch()->Raise(hll::Hash(names[1]), 3000); });
    } else if (choice <= 2) {
      key.Modify([&](Value& value) { value.Write(random_() % 2000, names[1]); });
    } else if (choice == 3) {
      key.ExpireAt(kStartMs + static_cast<std::int64_t>(random_() % 9000));
    } else if (choice == 4 && names[0] != names[1]) {
      KeyHandle renamed = database.Open(target);
      renamed.Set(key.Remove(), kNoDeadline);
    } else {
      key.Remove();
    }
  }

  Keyspace& keyspace_;
  changes::Stream stream_;
  changes::Journal journal_{stream_};
  std::mt19937 random_;
};

// Expects a snapshot to give what the keyspace held as it began, and returns how many keys that is.
std::size_t CheckOneSnapshot(Keyspace& keyspace, absl::FunctionRef<void()> between_batches) {
  std::optional<Snapshot> snapshot;
  Contents expected;
  {
    const ShardLock lock(keyspace, kAllShards);
    expected = ReadDirectly(keyspace);
    snapshot.emplace(keyspace);
  }
  Contents given;
  between_batches();
  while (const auto batch = snapshot->Next()) {
    for (const SavedKey& key : batch->keys) {
      Record(given, batch->database, key.name, key.value, key.deadline_ms);
    }
    between_batches();
  }
  EXPECT_TRUE(given == expected) << given.size() << " keys given for " << expected.size();
  return expected.size();
}

TEST(SnapshotTest, HoldsItsInstantWhateverChangesBetweenBatches) {
  std::size_t keys_checked = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Keyspace keyspace(kDatabases);
    RandomWriter writer(keyspace, seed);
    writer.Write(4000);
    for (int round = 0; round < 2; ++round) {
      keys_checked += CheckOneSnapshot(keyspace, [&] { writer.Write(30); });
    }
  }
  EXPECT_GT(keys_checked, 10'000);
}

TEST(SnapshotTest, AnAbandonedSnapshotDoesNotSpoilTheNext) {
  Keyspace keyspace(kDatabases);
  RandomWriter writer(keyspace, 1);
  writer.Write(3000);
  {
    Snapshot abandoned(keyspace);
    writer.Write(300);
    ASSERT_TRUE(abandoned.Next());
  }
  EXPECT_GT(CheckOneSnapshot(keyspace, [&] { writer.Write(10); }), 0);
}

TEST(SnapshotTest, HoldsItsInstantWhileOtherThreadsWrite) {
  Keyspace keyspace(kDatabases);
  RandomWriter(keyspace, 0).Write(4000);
  std::vector<std::jthread> writers;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    writers.emplace_back([&keyspace, seed](const std::stop_token& stop) {
      for (RandomWriter writer(keyspace, seed); !stop.stop_requested();) writer.Write(10);
    });
  }
  for (std::size_t keys_checked = 0; keys_checked < 20'000;) {
    keys_checked += CheckOneSnapshot(keyspace, [] { std::this_thread::yield(); });
  }
}

}  // namespace
}  // namespace footfall::keyspace
