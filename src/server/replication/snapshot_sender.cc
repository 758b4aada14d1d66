#include "server/replication/snapshot_sender.h"

#include <array>
#include <string>

#include <spdlog/spdlog.h>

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
  queue_.Cancel(*this);
  feed_.CancelSnapshot();  // Write may be waiting for a slow replica.
  queue_.Await(*this);
}

void SnapshotSender::CheckNeed() {
  if (feed_.IsSnapshotDue()) queue_.Request(*this);
}

bool SnapshotSender::Begin(const persistence::Image& image,
                           const std::atomic<bool>& /*cancelled*/) {
  started_ms_ = clock_.NowMillis();
  stream_database_ = feed_.BeginSnapshot().database;
  RepeatScripts(image, feed_);
  return true;
}

absl::Status SnapshotSender::Write(persistence::Image& image, const std::atomic<bool>& cancelled) {
  FeedSink sink(feed_);
  return image.Write(sink, settings_.Get()->rdbcompression, cancelled,
                     {{persistence::kStreamDatabaseField, std::to_string(stream_database_)}});
}

void SnapshotSender::End(const absl::Status& result) {
  if (!result.ok()) return spdlog::warn("A full sync ended early: {}", Message(result));
  feed_.EndSnapshot();
  spdlog::info("Sent a full sync in {} ms", clock_.NowMillis() - started_ms_);
}

}  // namespace footfall::replication
