#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace footfall::sessions {

struct Session;

// The facts about a connection that never change.
struct Peer {
  std::int64_t id = 0;
  std::string address;        // "127.0.0.1:50312", or a Unix socket's path and ":0".
  std::string local_address;  // Our end, in the same form.
  int descriptor = -1;
  bool is_local = true;  // Loopback, or a Unix socket.
  bool is_unix = false;
  bool is_tls = false;
  std::int64_t connected_ms = 0;  // On the steady clock.
};

// A copy of what CLIENT LIST shows of a session.
struct Profile {
  // Needs the session's thread.
  void CopyFrom(const Session& session);

  bool is_subscriber() const { return channels + patterns > 0; }
  // As CLIENT LIST TYPE names it.
  std::string_view type() const {
    return is_replica ? "replica" : (is_subscriber() ? "pubsub" : "normal");
  }
  // One line of CLIENT LIST, without its newline.
  std::string Describe(const Peer& peer, std::int64_t steady_ms) const;

  std::string name;
  std::string library_name;
  std::string library_version;
  std::string user;
  std::string_view last_command;
  std::int64_t active_ms = 0;
  int database = 0;
  int protocol = 0;
  std::int64_t queued_commands = -1;  // Outside a transaction.
  std::size_t queued_bytes = 0;
  std::size_t watched_keys = 0;
  std::size_t channels = 0;
  std::size_t patterns = 0;
  std::size_t input_bytes = 0;
  std::size_t input_room_bytes = 0;
  std::size_t output_bytes = 0;
  std::size_t total_bytes = 0;
  bool monitoring = false;
  bool waiting = false;
  bool is_replica = false;
  bool reads_from_replica = false;
  bool no_evict = false;
};

// The profile that other threads see. A session's thread renews it before it sends each batch of
// replies, so it shows whatever the client has been told.
struct PublishedProfile {
  std::mutex mutex;  // Comes after the registry's.
  Profile profile;
};

// Needs the session's thread.
void Publish(Session& session);
std::string Describe(const Session& session, std::int64_t steady_ms);

}  // namespace footfall::sessions
