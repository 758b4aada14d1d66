// Starting from a log that was cut or changed.

#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "base/status.h"
#include "durability/log_files.h"

namespace footfall::test {
namespace {

class DamagedLogTest : public testing::Test {
 protected:
  // Leaves a log of a base, two commands and a transaction, and notes where those three start.
  void WriteLog(ServerProcess& writer) {
    writer.Start(flags_);
    Client client = writer.Connect();
    ASSERT_EQ(client.Run("SET base in-the-base"), Ok());
    Rewrite(client);
    const std::filesystem::path path = ChangeFiles(writer).back();
    for (const std::vector<Words>& commands : std::vector<std::vector<Words>>{
             {{"SET", "first", "1"}},
             {{"SET", "middle", "in-the-middle"}},
             {{"MULTI"}, {"APPEND", "left", "one-half"}, {"APPEND", "right", "other"}, {"EXEC"}}}) {
      starts_.push_back(std::filesystem::file_size(path));
      client.Pipeline(commands);
    }
    writer.Stop();
    files_ = ReadStoredFiles(writer);
    log_ = path.lexically_relative(writer.directory());
  }

  std::size_t OffsetOf(std::string_view text) {
    const std::size_t offset = files_[log_].rfind(text);
    if (offset == std::string::npos)
      throw std::runtime_error(fmt::format("no {} in the log", text));
    return offset;
  }

  void ExpectTornTransactionDropped() {
    for (const std::size_t size : {starts_[2] + 3, OffsetOf("MULTI") + 7, OffsetOf("one-half") + 3,
                                   OffsetOf("one-half") + 10, OffsetOf("right"),
                                   OffsetOf("*1\r\n$4\r\nEXEC"), files_[log_].size() - 1}) {
      SCOPED_TRACE(fmt::format("cut to {} bytes", size));
      StoredFiles torn = files_;
      torn[log_].resize(size);
      WriteStoredFiles(footfall_, torn);
      for (const int start : {1, 2}) {
        footfall_.Start(flags_);
        Client client = footfall_.Connect();
        EXPECT_EQ(client.Run("MGET base middle left right"),
                  Array({Bulk("in-the-base"), Bulk("in-the-middle"), Null(), Null()}));
        EXPECT_EQ(client.Run("INCR starts"), Integer(start));
        footfall_.Kill();
      }
    }
  }

  // Returns the offset that the message gives.
  std::size_t ExpectRefused(const StoredFiles& damaged, const std::filesystem::path& culprit,
                            const Words& more_flags = {}) {
    WriteStoredFiles(footfall_, damaged);
    Words flags = flags_;
    flags.insert(flags.end(), more_flags.begin(), more_flags.end());
    const std::string output = footfall_.FailToStart(flags);
    EXPECT_TRUE(ReadStoredFiles(footfall_) == damaged) << "the files were changed";
    EXPECT_THAT(output, testing::HasSubstr(culprit.native()));
    constexpr std::string_view kLabel = "offset ";
    const std::size_t label = output.find(kLabel);
    return label == std::string::npos ? label : std::stoul(output.substr(label + kLabel.size()));
  }

  void ExpectChangeInTheMiddleRefused(std::size_t offset, std::size_t size,
                                      std::string_view replacement) {
    SCOPED_TRACE(fmt::format("changed at offset {}", offset));
    StoredFiles damaged = files_;
    damaged[log_].replace(offset, size, replacement);
    EXPECT_THAT(ExpectRefused(damaged, log_),
                testing::AllOf(testing::Ge(starts_[1]), testing::Le(starts_[2])));
  }

  const Words flags_ = Split("--appendonly yes --appendfsync always");
  FootfallProcess footfall_;
  RedisProcess redis_;
  StoredFiles files_;
  std::filesystem::path log_;
  std::vector<std::size_t> starts_;
};

TEST_F(DamagedLogTest, ATornTransactionIsDroppedWholeAndLaterWritesSurvive) {
  WriteLog(footfall_);
  ExpectTornTransactionDropped();
}

TEST_F(DamagedLogTest, SoIsOneThatRedisWrote) {
  WriteLog(redis_);
  ExpectTornTransactionDropped();
}

TEST_F(DamagedLogTest, ATornTailStopsTheStartIfItMayNotBeDropped) {
  WriteLog(footfall_);
  files_[log_].pop_back();
  EXPECT_EQ(ExpectRefused(files_, log_, {"--aof-load-truncated", "no"}), starts_[2]);
}

TEST_F(DamagedLogTest, AChangedByteInTheMiddleStopsTheStart) {
  WriteLog(footfall_);
  for (std::size_t offset = starts_[1]; offset < starts_[2]; offset += 5) {
    ExpectChangeInTheMiddleRefused(offset, 1, files_[log_][offset] == '9' ? "8" : "9");
  }
}

TEST_F(DamagedLogTest, ALengthThatRunsPastTheEndIsNotTakenForACut) {
  for (ServerProcess* writer : std::initializer_list<ServerProcess*>{&footfall_, &redis_}) {
    starts_.clear();
    WriteLog(*writer);
    ExpectChangeInTheMiddleRefused(OffsetOf("13\r\nin-the-middle"), 2, "9999");
  }
}

TEST_F(DamagedLogTest, AChangedByteInTheBaseStopsTheStart) {
  WriteLog(footfall_);
  const auto base = std::ranges::find_if(
      files_, [](const auto& file) { return file.first.native().ends_with(".base.rdb"); });
  ASSERT_NE(base, files_.end());
  base->second.at(base->second.find("in-the-base")) ^= 1;
  EXPECT_LE(ExpectRefused(files_, base->first), base->second.size());
}

TEST_F(DamagedLogTest, AMissingFileStopsTheStart) {
  WriteLog(footfall_);
  files_.erase(log_);
  ExpectRefused(files_, log_);
}

}  // namespace
}  // namespace footfall::test
