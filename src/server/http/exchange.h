#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <system_error>

#include <asio/steady_timer.hpp>

#include "server/net/socket.h"
#include "server/net/tls_context.h"
#include "server/net/transport.h"

namespace footfall::http {

// One HTTP connection, which carries one request. It collects the request's head, in the clear or
// over TLS as the client chooses, has it answered, and sends the response. Only the thread that
// runs its socket touches it.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  struct Hooks {
    // Takes over a socket from which the request can be read, and writes the response to it.
    std::function<void(int socket, bool is_tls)> answer;
    std::function<void(const Exchange&)> on_closed;
  };

  // `socket` is non-blocking. `tls` is null if the server has no TLS.
  Exchange(net::Socket socket, std::string peer_host, net::TlsContext tls, Hooks hooks);

  void Start();
  void Close();

  const std::string& peer_host() const { return peer_host_; }
  // False while the server is working on the response.
  bool waits_for_client() const { return !backend_.is_open(); }

 private:
  void ChooseProtocol();
  void ReadHead();
  void OnHeadRead(std::error_code error, std::size_t bytes);
  void Forward();
  void CollectResponse();
  void SendResponse();
  void RenewDeadline();

  net::Transport client_;
  net::Socket backend_;
  asio::steady_timer deadline_;
  const std::string peer_host_;
  const net::TlsContext tls_;
  const Hooks hooks_;
  std::string head_;
  std::size_t head_bytes_ = 0;  // The rest of `head_` is room.
  std::string response_;
  std::size_t sent_bytes_ = 0;
};

}  // namespace footfall::http
