#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <system_error>

#include "commands/dispatcher.h"
#include "commands/session.h"
#include "net/socket.h"
#include "resp/buffer.h"
#include "resp/request_parser.h"

namespace footfall::net {

// One client. It reads what has arrived, runs those requests as a batch and writes their replies
// at once. It goes on reading while a write is pending, because some clients send a whole pipeline
// before they read. Only its event loop's thread touches it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // What the connections of one event loop share.
  struct Environment {
    const config::Settings& settings;
    commands::Dispatcher& dispatcher;
    commands::ThreadCounters& counters;
    std::function<void(const Connection&)> on_closed;
  };

  Connection(Socket socket, commands::Session session, const Environment& environment);

  const commands::Session& session() const { return session_; }

  void Start() { Read(); }
  // Runs a task that was posted to the session, and carries on from the state that it leaves.
  void Run(const commands::Session::Task& task);

 private:
  void Read();
  void OnRead(std::error_code error, std::size_t bytes);
  void Serve();
  bool RunBatch();
  void Yield();
  void Flush();
  void Close();

  Socket socket_;
  commands::Session session_;
  const Environment& environment_;
  resp::Buffer input_;
  resp::RequestParser parser_;
  std::size_t read_size_;
  // A read or a yield will call Serve. Until then `input_` must not move.
  bool serve_pending_ = false;
  bool write_pending_ = false;
};

}  // namespace footfall::net
