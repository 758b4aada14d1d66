#include "server/dispatch/transaction.h"

#include <string>
#include <vector>

namespace footfall::dispatch {

[[gnu::noinline]] void Enqueue(sessions::Session& session, const Request& request) {
  session.reply.Simple("QUEUED");
  sessions::Transaction& transaction = *session.transaction;
  if (transaction.doomed) return;
  transaction.commands.emplace_back(request.args.begin(), request.args.end());
  transaction.bytes += sizeof(std::vector<std::string>);
  for (const std::string_view word : request.args) {
    transaction.bytes += sizeof(std::string) + word.size();
  }
  transaction.shards |= request.shards;
  transaction.writes |= request.command.Is(kWrite);
  transaction.adds_data |= request.command.Is(kDenyOom);
  for (const keyspace::Key& key : request.keys) {
    if (!transaction.slot) transaction.slot = key.slot();
    transaction.spans_slots |= key.slot() != transaction.slot;
  }
}

void EndTransaction(sessions::Session& session) {
  session.transaction.reset();
  session.watch.Clear();
}

}  // namespace footfall::dispatch
