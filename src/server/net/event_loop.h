#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>
#include <unordered_map>

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>

#include "server/dispatch/dispatcher.h"
#include "server/dispatch/services.h"
#include "server/net/connection.h"
#include "server/net/socket.h"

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

  asio::io_context& io() { return io_; }
  int client_count() const { return client_count_; }
  // Serves a connected, non-blocking socket that belongs to io(). `tls` is null for plain TCP.
  void Adopt(Socket socket, sessions::Peer peer, TlsContext tls);
  void CloseClientsIdleSince(std::int64_t steady_ms);

  // On the loop's thread: sends the replies that only wait for their turn.
  void SendReplies() { outbox_.Empty(); }

 private:
  void ServeAFewOthers();
  void Secure(Socket socket, const sessions::Peer& peer, const TlsContext& tls);
  void Open(Transport transport, sessions::Peer peer);
  void Post(std::int64_t client_id, sessions::Task task);
  void Forget(std::int64_t client_id);

  const dispatch::Services& services_;
  dispatch::Dispatcher dispatcher_;
  std::atomic<int> client_count_ = 0;

  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running_{io_.get_executor()};
  Outbox outbox_{io_};
  std::unordered_map<std::int64_t, std::shared_ptr<Connection>> connections_;
  std::thread thread_;
};

}  // namespace footfall::net
