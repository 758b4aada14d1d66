#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory_account.h"
#include "data/keyspace/watch.h"
#include "formats/resp/info_fields.h"
#include "formats/resp/writer.h"
#include "server/acl/user.h"
#include "server/sessions/profile.h"

namespace footfall::sessions {

struct Session;

using Task = std::function<void(Session&)>;
// Runs a task on a session's thread, between its commands, unless the client has gone. It may be
// called from any thread, and may outlive the session. Tasks run in the order of posting.
using Mailbox = std::function<void(Task)>;

// The commands queued since MULTI.
struct Transaction {
  std::vector<std::vector<std::string>> commands;
  std::size_t bytes = 0;
  keyspace::ShardSet shards = 0;
  std::optional<int> slot;  // Of the first key.
  bool spans_slots = false;
  bool writes = false;
  bool adds_data = false;
  bool doomed = false;  // A command was refused, so none will run.
};

// What replication keeps for a client that is a replica, or is about to become one.
class ReplicaState {
 public:
  virtual ~ReplicaState() = default;

  // Once this is true the client gets no replies, but the replication stream instead.
  virtual bool is_attached() const = 0;
  // Adds some of that stream to the session's reply buffer. True if there is more.
  virtual bool Refill(Session& session) = 0;
};

// What the server knows of one client. Only the thread that serves the client touches it, except
// where noted.
struct Session {
  enum class State {
    kReady,
    kWaiting,  // For a reply that will come by `post`. Later requests wait behind it.
    kClosing,  // Once the replies so far have been sent.
  };
  enum class Replies { kOn, kOff, kSkipNext, kSkipThis };
  // A part of the reply buffer.
  struct Extent {
    std::size_t begin;
    std::size_t end;
  };
  using Names = std::set<std::string, std::less<>>;

  Session(Peer peer_in, Mailbox post_in) : peer(std::move(peer_in)), post(std::move(post_in)) {}

  std::size_t subscription_count() const { return channels.size() + patterns.size(); }
  // What earlier requests have left here. It counts towards client-query-buffer-limit.
  std::size_t held_bytes() const {
    return (transaction ? transaction->bytes : 0) + watch.bytes() + subscription_bytes;
  }
  // For a command that could add far more than the limit. The connection gives the error.
  bool CloseIfHoldingOver(std::size_t limit_bytes) {
    const bool over = held_bytes() > limit_bytes;
    if (over) state = State::kClosing;
    return over;
  }
  bool muted() const { return replies != Replies::kOn || is_replica(); }
  bool is_replica() const { return replica != nullptr && replica->is_attached(); }
  bool is_evictable() const { return !no_evict && !is_replica(); }

  // Any thread may read these two.
  const Peer peer;
  const Mailbox post;
  // Any thread may set this. No further command runs, and replies not yet sent are dropped.
  std::atomic<bool> killed = false;

  State state = State::kReady;
  bool may_wait_for_ever = false;  // So a task also looks whether the client has left.
  resp::Writer reply;
  Replies replies = Replies::kOn;
  // Replies to writes that the log may not have yet. While there are any, nothing may be sent.
  std::vector<Extent> unconfirmed;
  int database = 0;

  std::shared_ptr<const acl::User> user;
  std::uint64_t users_version = 0;  // Of acl::Users, when `user` was looked up.
  bool logged_in = false;           // By a password, or by coming while none was needed.
  bool authenticated = false;       // Logged in, or no password is needed at present.

  std::optional<Transaction> transaction;
  keyspace::Watch watch;
  Names channels;
  Names patterns;
  std::size_t subscription_bytes = 0;
  // Messages that the running command sent to this client. They follow its reply.
  std::vector<Task> own_messages;
  bool monitoring = false;
  // While a client in this process sets it, INFO adds all its fields here, and replies only OK.
  resp::InfoFields* info_sink = nullptr;

  bool reads_from_replica = false;        // READONLY, in a cluster.
  std::unique_ptr<ReplicaState> replica;  // Only replication sets it. Null for most clients.

  std::string name;
  std::string library_name;
  std::string library_version;
  std::string_view last_command = "NULL";
  std::int64_t active_ms = peer.connected_ms;  // On the steady clock.
  std::size_t input_bytes = 0;                 // Received, and not yet run.
  std::size_t input_room_bytes = 0;
  std::optional<MemoryAccount::Share> memory;
  // The same bytes, or none if it may not be evicted. It is the registry's, for any thread to read.
  std::optional<MemoryAccount::Share> evictable_memory;
  bool no_evict = false;  // CLIENT NO-EVICT.

  PublishedProfile published;
};

}  // namespace footfall::sessions
