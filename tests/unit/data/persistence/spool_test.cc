#include "data/persistence/spool.h"

#include <atomic>
#include <cerrno>
#include <future>
#include <string>
#include <thread>

#include <gmock/gmock.h>

#include "support/simulated_file_system.h"

namespace footfall::persistence {
namespace {

class SpoolTest : public testing::Test {
 protected:
  SpoolTest() {
    while (bytes_.size() < 3'000'000) bytes_ += std::to_string(bytes_.size());
    files_.set_hook([this](const test::SimulatedFileSystem::Step& step) {
      const bool is_full = step.action == "write" && ++writes_ > room_in_writes_;
      return is_full ? SystemError(ENOSPC, "spool") : absl::OkStatus();
    });
  }

  // Returns once the writer is waiting for the reader.
  std::future<bool> StartWriting() {
    std::future<bool> written = std::async(std::launch::async, [this] {
      const bool ok = spool_.Write(bytes_).ok();
      spool_.Finish();
      return ok;
    });
    while (questions_ == 0) std::this_thread::yield();
    return written;
  }

  bool ReadsBackAll() {
    std::string all;
    for (std::string piece; !(piece = spool_.Read().value()).empty();) all += piece;
    return all == bytes_;
  }

  std::string bytes_;
  std::atomic<bool> in_the_way_ = false;
  std::atomic<int> questions_ = 0;
  std::atomic<int> writes_ = 0;
  int room_in_writes_ = 1000;
  test::SimulatedFileSystem files_;
  Spool spool_{files_, "spool", [this] {
                 ++questions_;
                 return in_the_way_.load();
               }};
};

TEST_F(SpoolTest, TakesNoDiskWhileItIsInNobodysWay) {
  std::future<bool> written = StartWriting();
  EXPECT_TRUE(ReadsBackAll());
  EXPECT_TRUE(written.get());
  EXPECT_EQ(writes_, 0);
}

TEST_F(SpoolTest, LetsTheWriterFinishOnceItIsInTheWay) {
  std::future<bool> written = StartWriting();
  in_the_way_ = true;
  EXPECT_TRUE(written.get());
  EXPECT_THAT(files_.List(".").value(), testing::IsEmpty());
  EXPECT_TRUE(ReadsBackAll());
}

TEST_F(SpoolTest, GoesOnWithoutADiskThatTakesNothing) {
  in_the_way_ = true;
  room_in_writes_ = 0;
  std::future<bool> written = StartWriting();
  EXPECT_TRUE(ReadsBackAll());
  EXPECT_TRUE(written.get());
}

TEST_F(SpoolTest, FailsIfItFillsTheDisk) {
  in_the_way_ = true;
  room_in_writes_ = 2;
  EXPECT_TRUE(absl::IsResourceExhausted(spool_.Write(bytes_)));
}

TEST_F(SpoolTest, AnAbortEndsTheWritersWait) {
  std::future<bool> written = StartWriting();
  spool_.Abort(absl::CancelledError("gone"));
  EXPECT_FALSE(written.get());
  EXPECT_EQ(spool_.Read().status(), absl::CancelledError("gone"));
}

}  // namespace
}  // namespace footfall::persistence
