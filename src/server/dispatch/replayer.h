#pragma once

#include <string_view>

#include "base/status.h"
#include "formats/resp/request_parser.h"
#include "server/dispatch/command.h"
#include "server/dispatch/services.h"
#include "server/dispatch/translation.h"
#include "server/dispatch/worker.h"
#include "server/replication/stream_replayer.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

// Repeats the commands of a log or a primary, ours or Redis's, with the handlers that clients get.
// No key expires meanwhile, and no rule, limit on memory or statistic applies.
class Replayer final : public replication::StreamReplayer {
 public:
  explicit Replayer(const Services& services);

  // Whether Run knows a command of that name.
  static bool Knows(const CommandTable& table, std::string_view name);

  // Fails as RunLocked does.
  absl::Status Run(resp::Arguments args);
  // For a change to a slot that is moving here. It needs every shard, and then a Commit.
  absl::Status RunMoved(resp::Arguments args);

  void BeginBatch() override;
  absl::StatusOr<keyspace::ShardSet> ShardsOf(resp::Arguments args) const override;
  absl::Status RunLocked(resp::Arguments args) override;
  void Commit() override { worker_.journal.Commit(); }
  bool MayLeaveOut(const absl::Status& failure) const override;
  int database() const override { return session_.database; }
  void set_database(int database) override { session_.database = database; }

 private:
  absl::Status Repeat(resp::Arguments args, bool is_locked);
  absl::Status RunTranslated(Translator translator, resp::Arguments args, bool is_locked);
  absl::Status LeaveOut(resp::Arguments args, absl::Status why, bool is_locked);
  keyspace::Database StoredKeys() const;
  absl::StatusOr<const Command*> Resolve(resp::Arguments args) const;
  absl::Status RunHandler(resp::Arguments args, bool is_locked);

  ThreadCounters counters_;  // Which nobody reads.
  Worker worker_;
  sessions::Session session_;
};

}  // namespace footfall::dispatch
