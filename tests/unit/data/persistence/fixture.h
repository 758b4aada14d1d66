#pragma once

#include <atomic>
#include <cerrno>
#include <optional>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "data/keyspace/database.h"
#include "data/persistence/persistence.h"
#include "server/config/data_options.h"
#include "support/fake_clock.h"
#include "support/simulated_file_system.h"

namespace footfall::persistence {

class PersistenceTest : public testing::Test {
 protected:
  PersistenceTest() {
    files_.set_hook([this](const test::SimulatedFileSystem::Step& step) {
      if (step.action != "create") return absl::OkStatus();
      stalled_.wait(true);
      return full_ ? SystemError(ENOSPC, step.path.string()) : absl::OkStatus();
    });
  }

  void Resume() {
    stalled_ = false;
    stalled_.notify_all();
  }

  absl::Status Load(keyspace::Keyspace& into) {
    return Loader(files_, config::PersistenceOptions(settings_), into, scripts_, clock_.NowMillis())
        .LoadSnapshot();
  }

  // What a restart would find under that name, or "missing".
  std::string Saved(std::string_view name, int database = 0) {
    keyspace::Keyspace loaded(settings_.databases);
    EXPECT_EQ(Load(loaded), absl::OkStatus());
    const auto key = keyspace::Database(loaded, database, {0}).Open(loaded.MakeKey(name));
    std::string scratch;
    return std::string(key.exists() ? key.value().View(scratch) : "missing");
  }

  // Creating a file fails, or waits.
  std::atomic<bool> full_ = false;
  std::atomic<bool> stalled_ = false;

  config::Settings settings_;
  test::SimulatedFileSystem files_;
  FakeClock clock_;
  keyspace::Keyspace keyspace_{settings_.databases};
  ScriptStore scripts_{.list = [] { return ScriptStore::Sources(); }};
};

}  // namespace footfall::persistence
