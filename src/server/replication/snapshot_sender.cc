#include "server/replication/snapshot_sender.h"

#include <array>
#include <memory>
#include <string>

#include <spdlog/spdlog.h>

#include "formats/resp/writer.h"

namespace footfall::replication {
namespace {

absl::Status PassOn(persistence::Spool& spool, Feed& feed) {
  while (true) {
    const absl::StatusOr<std::string> piece = spool.Read();
    if (!piece.ok() || piece->empty()) return piece.status();
    if (!feed.AddToSnapshot(*piece)) return absl::CancelledError("no replica is left");
  }
}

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
  feed_.CancelSnapshot();  // Write and Send may be waiting for a slow replica.
  queue_.Await(*this);
}

void SnapshotSender::CheckNeed() {
  if (IsDue()) queue_.Request(*this);
}

bool SnapshotSender::Begin(const persistence::Image& image,
                           const std::atomic<bool>& /*cancelled*/) {
  sending_ = true;
  stream_database_ = feed_.BeginSnapshot().database;
  RepeatScripts(image, feed_);
  return true;
}

absl::Status SnapshotSender::Write(persistence::Image& image, const std::atomic<bool>& cancelled) {
  // Shared, so that its file goes as soon as both sides have finished.
  const std::shared_ptr<persistence::Spool> spool = queue_.NewSpool(*this);
  thread_ = std::jthread([this, spool, now_ms = clock_.SteadyMillis()] { Send(*spool, now_ms); });
  absl::Status status =
      image.Write(*spool, settings_.Get()->rdbcompression, cancelled,
                  {{persistence::kStreamDatabaseField, std::to_string(stream_database_)}});
  status.ok() ? spool->Finish() : spool->Abort(status);
  // Send may be waiting for a replica, while the spool takes room that a save needs.
  if (!status.ok() && !absl::IsCancelled(status)) feed_.CancelSnapshot();
  return status;
}

void SnapshotSender::Send(persistence::Spool& spool, std::int64_t started_ms) {
  const absl::Status status = PassOn(spool, feed_);
  if (status.ok()) {
    feed_.EndSnapshot();
    spdlog::info("Sent a full sync in {} ms", clock_.SteadyMillis() - started_ms);
  } else {
    spdlog::warn("A full sync ended early: {}", Message(status));
    spool.Abort(status);
    if (!absl::IsCancelled(status)) feed_.CancelSnapshot();
  }
  sending_ = false;
}

}  // namespace footfall::replication
