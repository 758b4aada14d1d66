#include "unit/data/persistence/aof/fixture.h"

#include <thread>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/database.h"
#include "sketch/rows/breakdown.h"
#include "sketch/rows/table.h"

namespace footfall::test {

namespace {

// Its bytes depend on when it was packed.
std::string MeaningOf(const rows::Table& table) {
  std::string text = fmt::format("{} {}", table.contents().is_whole, table.views());
  const rows::Selection all({{table.contents()}}, {});
  for (const auto& [dimension, count] : all.CountValues()) {
    for (const rows::Line& line : BreakDown(all, dimension, {rows::Order::kViews, SIZE_MAX})) {
      text +=
          fmt::format(", {} {} {} {}", dimension, line.name, line.visitors, line.views.value_or(0));
    }
  }
  return text;
}

}  // namespace

Contents ContentsOf(TestServer& server) {
  keyspace::Keyspace& keyspace = server.services().keyspace;
  const keyspace::ShardLock lock(keyspace, keyspace::kAllShards);
  Contents contents;
  for (int index = 0; index < keyspace.database_count(); ++index) {
    if (keyspace.UsageOf(index).keys == 0) continue;
    keyspace::Database database(keyspace, index, {server.services().clock.NowMillis()});
    database.Scan(0, SIZE_MAX, [&](std::string_view name) {
      const keyspace::KeyHandle key = database.Open(keyspace.MakeKey(name));
      std::string scratch;
      std::string bytes(key.value().View(scratch));
      if (bytes.starts_with("HYLL") && bytes.size() >= 16) bytes.erase(8, 8);
      contents[fmt::format("{} {}", index, name)] = fmt::format("{} {}", key.deadline_ms(), bytes);
    });
  }
  keyspace.ForEachPartition([&](keyspace::Partition& partition) {
    for (keyspace::Table::Position at = 0;
         partition.has_reserved() && at < keyspace::Table::kEnd;) {
      at = partition.reserved().table().VisitBucket(at, [&](const keyspace::Entry& entry) {
        std::string scratch;
        contents[fmt::format("{} {}", partition.database(), entry.name())] =
            entry.value().rows() != nullptr ? MeaningOf(*entry.value().rows())
                                            : std::string(entry.value().View(scratch));
      });
    }
  });
  for (const auto& script : server.services().scripts.Pinned()) contents[script->sha] = "script";
  return contents;
}

void AwaitRewrite(TestServer& server) {
  while (true) {
    const persistence::RewriteStatus status = server.services().persistence.rewriter().status();
    if (!status.scheduled && !status.rewriting) return;
    std::this_thread::yield();
  }
}

LogTest::LogTest() {
  spdlog::set_level(spdlog::level::off);
  disk_->Put("d/other", "");
}

absl::Status LogTest::TryToStart() {
  std::unique_ptr<SimulatedFileSystem> left = disk_->AfterCrash();
  server_.reset();
  disk_ = std::move(left);
  server_.emplace(settings_, *disk_, clock_);
  absl::Status status = server_->Load();
  client_ = &server_->Connect();
  return status;
}

void LogTest::Rewrite() {
  EXPECT_EQ(Run("BGREWRITEAOF"), Simple("Background append only file rewriting started"));
  AwaitRewrite(*server_);
}

void LogTest::Tend() {
  server_->services().persistence.rewriter().CheckNeed();
  AwaitRewrite(*server_);
}

void LogTest::LeaveOnlyTheSnapshot() {
  settings_.appendonly = false;
  EXPECT_EQ(disk_->Rename("d/appendonlydir", "d/unused"), absl::OkStatus());
}

}  // namespace footfall::test
