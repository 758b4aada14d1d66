#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <thread>
#include <unordered_map>
#include <utility>

#include "server/dispatch/dispatcher.h"
#include "server/dispatch/services.h"
#include "server/net/connection.h"
#include "server/net/descriptor.h"
#include "server/net/poller.h"
#include "server/net/round.h"

namespace footfall::net {

// One thread and the connections that stay on it. The thread runs their commands itself, because
// a PFADD costs less than a hop to another thread.
class EventLoop {
 public:
  EventLoop(const dispatch::Services& services, int index);
  ~EventLoop() { Stop(); }

  // Waits for the thread to end.
  void Stop();

  // These may be called from any thread.

  void Post(Poller::Task task) { poller_.Post(std::move(task)); }
  // No further task or batch is started.
  void RequestStop() { poller_.Stop(); }
  int client_count() const { return client_count_; }
  // Serves a connected, non-blocking socket. `tls` is null for plain TCP.
  void Adopt(Descriptor socket, sessions::Peer peer, TlsContext tls);
  void CloseClientsIdleSince(std::int64_t steady_ms);

  // On the loop's thread: sends the replies that only wait for their turn.
  void SendReplies() { round_.SendReplies(); }

 private:
  void Run();
  void ServeAFewOthers();
  void Turn(bool may_wait, std::size_t max_batches);
  void Secure(std::unique_ptr<ClientSocket> socket, const sessions::Peer& peer);
  void Open(std::unique_ptr<ClientSocket> socket, sessions::Peer peer);
  void PostToClient(std::int64_t client_id, sessions::Task task);
  void Forget(std::int64_t client_id);

  const dispatch::Services& services_;
  dispatch::Dispatcher dispatcher_;
  std::atomic<int> client_count_ = 0;

  Poller poller_;
  Round round_;
  std::unordered_map<std::int64_t, std::shared_ptr<Connection>> connections_;
  std::thread thread_;
};

}  // namespace footfall::net
