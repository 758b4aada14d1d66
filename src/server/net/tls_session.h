#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "server/net/tls_context.h"

struct ssl_st;

namespace footfall::net {

// The server's side of TLS on one non-blocking socket, which it does not own. Nothing here waits.
class TlsSession {
 public:
  enum class Next { kProceed, kAwaitInput, kAwaitRoom, kEnded };

  struct Progress {
    std::size_t bytes = 0;
    Next next = Next::kProceed;
  };

  TlsSession(const TlsContext& context, int socket);

  // Read does this too, if it is not done.
  Next Handshake();
  // Reports the end of input only when it has no bytes to report.
  Progress Read(std::span<char> room);
  // The bytes that it did not take must start the next call's, though they may have moved.
  Progress Write(std::string_view bytes);
  // Tells the client that nothing more is coming, if the socket has room for that.
  void SayGoodbye();

  // Whether Read has something to report that the socket will not announce.
  bool has_pending_input() const;
  // Why it broke. Empty if it has not.
  const std::string& failure() const { return failure_; }

 private:
  // Interprets what a call on `ssl_` has just returned.
  Next After(int result);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  bool input_ended_ = false;
  bool output_ended_ = false;
  std::string failure_;  // Once this is set, OpenSSL must not be called again.
};

}  // namespace footfall::net
