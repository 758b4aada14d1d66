#include "server/replication/snapshot_sender.h"

#include <array>
#include <memory>
#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"
#include "formats/resp/writer.h"

namespace footfall::replication {
namespace {

class FeedSink final : public io::Sink {
 public:
  explicit FeedSink(Feed& feed) : feed_(feed) {}

  absl::Status Write(std::string_view bytes) override {
    return feed_.AddToSnapshot(bytes) ? absl::OkStatus()
                                      : absl::CancelledError("no replica is left");
  }

 private:
  Feed& feed_;
};

// Redis and Valkey pass over the scripts in a snapshot.
void RepeatScripts(const persistence::Image& image, Feed& feed) {
  resp::Writer commands;
  for (const auto& script : image.scripts()) {
    commands.Strings(std::array<std::string_view, 3>{"SCRIPT", "LOAD", *script});
  }
  feed.Announce(commands.buffer().view());
}

}  // namespace

SnapshotSender::~SnapshotSender() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    woken_.notify_one();
  }
  feed_.CancelSnapshot();
  if (thread_.joinable()) thread_.join();
}

void SnapshotSender::CheckNeed() {
  if (!feed_.IsSnapshotDue()) return;
  const std::lock_guard lock(mutex_);
  wanted_ = true;
  if (!thread_.joinable()) thread_ = std::thread(&SnapshotSender::Run, this);
  woken_.notify_one();
}

void SnapshotSender::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    woken_.wait(lock, [&] { return stopping_ || std::exchange(wanted_, false); });
    if (stopping_) return;
    lock.unlock();
    if (!images_.busy() && feed_.IsSnapshotDue()) Send();
    lock.lock();
  }
}

void SnapshotSender::Send() {
  const std::int64_t started_ms = clock_.NowMillis();
  std::unique_ptr<persistence::Image> image;
  Mark mark;
  {
    const keyspace::ShardLock shards(images_.keyspace(), keyspace::kAllShards);
    image = images_.Take(started_ms);
    if (image == nullptr) return;
    mark = feed_.BeginSnapshot();
    RepeatScripts(*image, feed_);
  }

  FeedSink sink(feed_);
  const absl::Status status =
      image->Write(sink, settings_.Get()->rdbcompression, stopping_,
                   {{persistence::kStreamDatabaseField, std::to_string(mark.database)}});
  if (!status.ok()) return spdlog::warn("A full sync ended early: {}", Message(status));
  feed_.EndSnapshot();
  spdlog::info("Sent a full sync in {} ms", clock_.NowMillis() - started_ms);
}

}  // namespace footfall::replication
