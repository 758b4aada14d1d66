#include "net/event_loop.h"

#include <utility>

#include <asio/post.hpp>

namespace footfall::net {

EventLoop::EventLoop(const commands::Services& services, int index)
    : dispatcher_(services, index, [this] { io_.poll(); }), thread_([this] { io_.run(); }) {}

void EventLoop::Stop() {
  io_.stop();
  if (thread_.joinable()) thread_.join();
}

void EventLoop::Adopt(Socket socket, clients::Peer peer) {
  ++client_count_;
  ++dispatcher_.statistics().connected_clients;
  asio::post(io_, [this, socket = std::move(socket), peer = std::move(peer)]() mutable {
    Open(std::move(socket), std::move(peer));
  });
}

void EventLoop::Open(Socket socket, clients::Peer peer) {
  const std::int64_t id = peer.id;
  const auto connection = std::make_shared<Connection>(
      std::move(socket), std::move(peer), dispatcher_,
      [this, id](clients::Task task) { Post(id, std::move(task)); }, [this, id] { Forget(id); });
  connections_.emplace(id, connection);
  connection->Start();
}

void EventLoop::Post(std::int64_t client_id, clients::Task task) {
  asio::post(io_, [this, client_id, task = std::move(task)] {
    const auto found = connections_.find(client_id);
    // The copy keeps the connection alive if the task closes it.
    if (found != connections_.end()) std::shared_ptr(found->second)->Run(task);
  });
}

void EventLoop::Forget(std::int64_t client_id) {
  --client_count_;
  --dispatcher_.statistics().connected_clients;
  connections_.erase(client_id);
}

}  // namespace footfall::net
