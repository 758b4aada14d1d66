#include "server/sessions/profile.h"

#include <algorithm>

#include <fmt/core.h>

#include "server/sessions/session.h"

namespace footfall::sessions {

void Profile::CopyFrom(const Session& session) {
  name = session.name;
  library_name = session.library_name;
  library_version = session.library_version;
  user = session.user->name();
  last_command = session.last_command;
  active_ms = session.active_ms;
  database = session.database;
  protocol = static_cast<int>(session.reply.protocol());
  queued_commands = session.transaction ? std::ssize(session.transaction->commands) : -1;
  queued_bytes = session.transaction ? session.transaction->bytes : 0;
  watched_keys = session.watch.size();
  channels = session.channels.size();
  patterns = session.patterns.size();
  input_bytes = session.input_bytes;
  input_room_bytes = session.input_room_bytes;
  output_bytes = session.reply.buffer().size();
  total_bytes = session.memory ? session.memory->bytes() : 0;
  monitoring = session.monitoring;
  waiting = session.state == Session::State::kWaiting;
  is_replica = session.is_replica();
  reads_from_replica = session.reads_from_replica;
  no_evict = session.no_evict;
}

std::string Profile::Describe(const Peer& peer, std::int64_t steady_ms) const {
  std::string flags;
  if (monitoring) flags += 'O';
  if (is_replica) flags += 'S';
  if (is_subscriber()) flags += 'P';
  if (queued_commands >= 0) flags += 'x';
  if (waiting) flags += 'b';
  if (peer.is_unix) flags += 'U';
  if (reads_from_replica) flags += 'r';
  if (no_evict) flags += 'e';
  const auto seconds_since = [&](std::int64_t ms) { return (std::max(steady_ms, ms) - ms) / 1000; };
  // Client libraries require every memory field. Arguments take none, as they are parsed in place,
  // and replies are in one buffer, with no list behind it.
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub=0 "
      "multi={} watch={} qbuf={} qbuf-free={} argv-mem=0 multi-mem={} obl={} oll=0 omem={} "
      "tot-mem={} cmd={} user={} resp={} lib-name={} lib-ver={}",
      peer.id, peer.address, peer.local_address, peer.descriptor, name,
      seconds_since(peer.connected_ms), seconds_since(active_ms), flags.empty() ? "N" : flags,
      database, channels, patterns, queued_commands, watched_keys, input_bytes, input_room_bytes,
      queued_bytes, output_bytes, output_bytes, total_bytes, last_command, user, protocol,
      library_name, library_version);
}

void Publish(Session& session) {
  const std::lock_guard lock(session.published.mutex);
  session.published.profile.CopyFrom(session);
}

std::string Describe(const Session& session, std::int64_t steady_ms) {
  Profile profile;
  profile.CopyFrom(session);
  return profile.Describe(session.peer, steady_ms);
}

}  // namespace footfall::sessions
