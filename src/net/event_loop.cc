#include "net/event_loop.h"

#include <utility>

#include <asio/post.hpp>

namespace footfall::net {

EventLoop::EventLoop(const commands::Services& services, int index)
    : statistics_(services.statistics),
      dispatcher_(services, statistics_.thread(index)),
      environment_{services.settings, dispatcher_, statistics_.thread(index),
                   [this](const Connection& connection) { Forget(connection); }},
      thread_([this] { io_.run(); }) {}

EventLoop::~EventLoop() {
  io_.stop();
  thread_.join();
}

void EventLoop::Adopt(Socket socket, std::int64_t client_id) {
  ++client_count_;
  ++statistics_.connected_clients;
  asio::post(io_, [this, socket = std::move(socket), client_id]() mutable {
    Open(std::move(socket), client_id);
  });
}

void EventLoop::Open(Socket socket, std::int64_t client_id) {
  commands::Session session{.id = client_id,
                            .post = [this, client_id](commands::Session::Task task) {
                              Post(client_id, std::move(task));
                            }};
  auto& connection = connections_[client_id];
  connection = std::make_shared<Connection>(std::move(socket), std::move(session), environment_);
  connection->Start();
}

void EventLoop::Post(std::int64_t client_id, commands::Session::Task task) {
  asio::post(io_, [this, client_id, task = std::move(task)] {
    const auto found = connections_.find(client_id);
    // The copy keeps the connection alive if the task closes it.
    if (found != connections_.end()) std::shared_ptr(found->second)->Run(task);
  });
}

void EventLoop::Forget(const Connection& connection) {
  --client_count_;
  --statistics_.connected_clients;
  connections_.erase(connection.session().id);
}

}  // namespace footfall::net
