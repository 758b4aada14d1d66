#pragma once

#include <absl/functional/function_ref.h>

#include "base/clock.h"
#include "base/io/file_system.h"
#include "base/status.h"
#include "data/changes/stream.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/aof_directory.h"
#include "data/persistence/aof_writer.h"
#include "data/persistence/loader.h"
#include "data/persistence/options.h"
#include "data/persistence/rewriter.h"
#include "data/persistence/saver.h"
#include "data/persistence/snapshot_queue.h"
#include "data/series/catalogue.h"

namespace footfall::persistence {

// Owns the parts that keep the data on disk.
class Persistence {
 public:
  Persistence(keyspace::Keyspace& keyspace, ScriptStore scripts, io::FileSystem& files,
              const Clock& clock, CurrentOptions options);
  ~Persistence();

  // Loads the AOF or the snapshot, as Recovery decides. With appendonly on, it returns once the AOF
  // holds the data. Call it once, before any command runs. `on_keys_loaded` is called with every
  // shard lock held, before series see the keys.
  absl::Status Load(const Replay& replay, series::Catalogue& catalogue,
                    absl::FunctionRef<absl::Status()> on_keys_loaded);

  // Saves a snapshot instead of any save or rewrite in progress, and waits for it. No shard lock
  // may be held.
  absl::Status SaveInstead();

  // Makes the AOF durable, and stores nothing from then on.
  void Stop();

  // For the files that it keeps, or a primary's snapshot.
  Loader NewLoader() { return {files_, options_(), keyspace_, scripts_, clock_.NowMillis()}; }

  io::FileSystem& files() { return files_; }
  SnapshotQueue& snapshot_queue() { return queue_; }
  changes::Stream& changes() { return stream_; }
  AofWriter& aof() { return writer_; }
  Rewriter& rewriter() { return rewriter_; }
  Saver& saver() { return saver_; }

 private:
  absl::Status LoadFiles(Loader& loader, const Replay& replay);
  absl::Status StartAof();

  keyspace::Keyspace& keyspace_;
  const ScriptStore scripts_;
  io::FileSystem& files_;
  const Clock& clock_;
  const CurrentOptions options_;

  changes::Stream stream_;
  SnapshotQueue queue_{keyspace_, scripts_, files_, clock_, options_};
  AofDirectory directory_{files_, options_};
  AofWriter writer_{stream_, directory_, clock_, options_};
  Rewriter rewriter_{queue_, stream_, writer_, directory_, files_, clock_, options_};
  Saver saver_{queue_, keyspace_, writer_, directory_, files_, clock_, options_};
};

}  // namespace footfall::persistence
