#include "server/config/live_settings.h"

#include <thread>

#include <gtest/gtest.h>

namespace footfall::config {
namespace {

absl::Status RaiseTwoSettings(Settings& settings) {
  ++settings.timeout;
  ++settings.threads;
  return absl::OkStatus();
}

TEST(LiveSettingsTest, AViewChangesOnlyWhenItIsRefreshed) {
  LiveSettings live({.timeout = 7});
  SettingsView view(live);
  ASSERT_TRUE(live.Update(RaiseTwoSettings).ok());
  EXPECT_EQ(live.Get()->timeout, 8);
  EXPECT_EQ(view->timeout, 7);
  view.Refresh();
  EXPECT_EQ(view->timeout, 8);
}

TEST(LiveSettingsTest, AChangeIsUnseenWhileItRunsAndAfterItFails) {
  LiveSettings live({});
  const absl::Status status = live.Update([&](Settings& settings) {
    settings.timeout = 1;
    EXPECT_EQ(*live.Get(), Settings());
    return Error("refused");
  });
  EXPECT_EQ(Message(status), "refused");
  EXPECT_EQ(*live.Get(), Settings());
  EXPECT_EQ(live.version(), 0);
}

TEST(LiveSettingsTest, ConcurrentUpdatesAreNeitherLostNorSeenInPart) {
  LiveSettings live({});
  const auto work = [&live] {
    SettingsView view(live);
    for (int done = 1; done <= 500; ++done) {
      ASSERT_TRUE(live.Update(RaiseTwoSettings).ok());
      view.Refresh();
      ASSERT_GE(view->timeout, done);
      ASSERT_EQ(view->timeout, view->threads);
    }
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(live.Get()->timeout, 1000);
}

}  // namespace
}  // namespace footfall::config
