#include "data/persistence/persistence.h"

#include <future>
#include <memory>
#include <utility>

#include "data/keyspace/shard_lock.h"
#include "data/persistence/recovery.h"

namespace footfall::persistence {

Persistence::Persistence(keyspace::Keyspace& keyspace, ScriptStore scripts, io::FileSystem& files,
                         const Clock& clock, CurrentOptions options)
    : keyspace_(keyspace),
      scripts_(std::move(scripts)),
      files_(files),
      clock_(clock),
      options_(std::move(options)) {}

// Both threads call the other parts, so they end before any part goes.
Persistence::~Persistence() {
  queue_.Join();
  writer_.Join();
}

absl::Status Persistence::Load(const Replay& replay, series::Catalogue& catalogue,
                               absl::FunctionRef<absl::Status()> on_keys_loaded) {
  Loader loader = NewLoader();
  FOOTFALL_RETURN_IF_ERROR(LoadFiles(loader, replay));
  FOOTFALL_RETURN_IF_ERROR(Annotate(StartAof(), "cannot start the log"));

  changes::Journal journal(stream_);
  {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    FOOTFALL_RETURN_IF_ERROR(on_keys_loaded());
    FOOTFALL_RETURN_IF_ERROR(catalogue.Open(loader.is_from_first_release(),
                                            {.now_ms = clock_.NowMillis(), .journal = &journal}));
  }
  // Another group may have a policy that keeps those days longer, and has yet to be asked.
  if (catalogue.starts_in_cluster()) return absl::OkStatus();
  // The first client finds the days that came due meanwhile rolled up, as far as memory allows.
  while (keyspace_.ExpireSome(clock_.NowMillis(), journal) && keyspace_.HasRoomFor(0)) {
  }
  return absl::OkStatus();
}

absl::Status Persistence::LoadFiles(Loader& loader, const Replay& replay) {
  const Options options = options_();
  absl::StatusOr<std::optional<LoadedAof>> loaded =
      Recovery(files_, options, directory_, keyspace_, loader, clock_.NowMillis()).Run(replay);
  if (!loaded.ok()) return loaded.status();
  std::optional<LoadedAof>& aof = *loaded;
  // What came from an AOF that is off is still to be saved, so that the snapshot takes its place.
  saver_.MarkSaved(aof && !options.appendonly ? 0 : keyspace_.CountChanges());
  if (!aof) return absl::OkStatus();
  directory_.Claim(aof->found);
  if (!options.appendonly) return absl::OkStatus();

  absl::StatusOr<AofDirectory::File> last = directory_.Reopen(aof->found, aof->files);
  if (!last.ok() || *last == nullptr) return last.status();
  directory_.RemoveUnlisted(clock_.NowMillis());
  rewriter_.Resume(*std::move(last), aof->files);
  // Redis's base with Footfall's commands after it would be taken for the work of release 0.1.
  if (!loader.is_from_footfall()) rewriter_.Schedule();
  return absl::OkStatus();
}

absl::Status Persistence::StartAof() {
  auto result = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> outcome = result->get_future();
  rewriter_.FollowSettings(
      [result](const absl::Status& status) { result->set_value(Unshared(status)); });
  return outcome.get();
}

absl::Status Persistence::SaveInstead() {
  rewriter_.Cancel();
  return saver_.SaveInstead();
}

void Persistence::Stop() {
  queue_.Stop();
  rewriter_.Cancel();
  writer_.Stop();
}

}  // namespace footfall::persistence
