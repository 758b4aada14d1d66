#include <gmock/gmock.h>

#include "formats/rdb/writer.h"
#include "unit/data/persistence/fixture.h"

namespace footfall::persistence {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class LoaderTest : public PersistenceTest {
 protected:
  void GivenFile(std::initializer_list<rdb::Record> records) {
    io::StringSink sink;
    rdb::Writer writer(sink, true);
    for (const rdb::Record& record : records) ASSERT_TRUE(writer.Write(record).ok());
    ASSERT_TRUE(writer.Finish().ok());
    files_.Put(config::PersistenceOptions(settings_).snapshot_path(), sink.bytes());
  }
  std::string LoadError() { return std::string(Message(Load(keyspace_))); }
};

TEST_F(LoaderTest, NoFileIsAFirstStart) {
  EXPECT_EQ(Load(keyspace_), absl::OkStatus());
  EXPECT_EQ(keyspace_.UsageOf(0).keys, 0);
}

TEST_F(LoaderTest, KeysThatExpiredMeanwhileAreLeftOut) {
  const std::int64_t now_ms = clock_.NowMillis();
  GivenFile({{0, "past", "1", now_ms - 1}, {0, "negative", "2", -1}, {3, "now", "3", now_ms}});
  EXPECT_EQ(Saved("past"), "missing");
  EXPECT_EQ(Saved("negative"), "missing");
  EXPECT_EQ(Saved("now", 3), "3");
}

TEST_F(LoaderTest, ADamagedSketchIsKeptAsItsBytes) {
  const std::string damaged("HYLL\x01\0\0\0\0\0\0\0\0\0\0\x80\x7f", 17);
  GivenFile({{0, "uv", damaged}});
  EXPECT_EQ(Saved("uv"), damaged);
}

TEST_F(LoaderTest, ADatabaseOutOfRangeNamesTheSetting) {
  GivenFile({{16, "far", "1"}});
  EXPECT_THAT(LoadError(), AllOf(HasSubstr("dump.rdb"), HasSubstr("\"far\" is in database 16"),
                                 HasSubstr("databases is 16")));
}

TEST_F(LoaderTest, AKeyThatAppearsTwiceIsRefused) {
  GivenFile({{0, "twin", "1"}, {1, "twin", "2"}, {0, "twin", "3"}});
  EXPECT_THAT(LoadError(), HasSubstr("\"twin\" appears twice"));
}

}  // namespace
}  // namespace footfall::persistence
