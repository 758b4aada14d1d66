#include <thread>

#include "data/persistence/loader.h"
#include "server/config/data_options.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class SavingTest : public CommandTest {
 protected:
  // How many keys a restart would find.
  std::size_t SavedKeys() {
    io::PosixFileSystem files;
    keyspace::Keyspace loaded(1);
    const persistence::Options options = config::PersistenceOptions(*services().settings.Get());
    EXPECT_EQ(persistence::Loader(files, options, loaded, {}, 0).LoadSnapshot(), absl::OkStatus());
    return loaded.UsageOf(0).keys;
  }
};

TEST_F(SavingTest, SaveAnswersOnceTheFileIsThere) {
  Run("PFADD uv ann");
  clock().Advance(5s);
  EXPECT_EQ(Run("SAVE"), Ok());
  EXPECT_EQ(SavedKeys(), 1);
  EXPECT_EQ(Run("LASTSAVE"), Integer(1'800'000'005));
  EXPECT_EQ(Info("rdb_changes_since_last_save"), "0");
}

TEST_F(SavingTest, FlushAllEmptiesTheSnapshotBeforeItAnswers) {
  Configure("save", "3600 1");
  for (const char* save : {"SAVE", "BGSAVE"}) {
    Run("PFADD uv ann");
    EXPECT_EQ(Run(save).type, '+');
    EXPECT_EQ(Run("FLUSHALL"), Ok());
    EXPECT_EQ(SavedKeys(), 0);
  }
  EXPECT_EQ(Run("SAVE"), Ok());
}

TEST_F(SavingTest, WritesAreRefusedEverywhereWhileSavesFail) {
  Configure("save", "3600 1");
  TestClient& queueing = Connect();
  queueing.Run("MULTI");
  queueing.Run("INCR n");
  std::filesystem::create_directory(directory() / "dump.rdb");
  Run("BGSAVE");
  while (!services().persistence.saver().failing()) std::this_thread::yield();

  for (const char* refused : {"INCR n", "PING", "EVAL \"return redis.pcall('INCR', 'n')\" 0"}) {
    EXPECT_THAT(Run(refused).text, testing::StartsWith("MISCONF ")) << refused;
  }
  EXPECT_THAT(queueing.Run("EXEC").text, testing::HasSubstr("because of: MISCONF "));
  EXPECT_EQ(Run("EXISTS n"), Integer(0));

  std::filesystem::remove(directory() / "dump.rdb");
  EXPECT_EQ(Run("SAVE"), Ok());
  EXPECT_EQ(Run("INCR n"), Integer(1));
}

}  // namespace
}  // namespace footfall::test
