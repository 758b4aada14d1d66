#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "server/net/descriptor.h"
#include "server/net/poller.h"
#include "server/net/tls_session.h"

namespace footfall::net {

// A client's bytes, over a non-blocking socket with or without TLS. Nothing here waits, and only
// the poller's thread uses it.
class ClientSocket {
 public:
  using Next = TlsSession::Next;
  using Progress = TlsSession::Progress;

  // `tls` is null for plain TCP.
  ClientSocket(Descriptor socket, const TlsContext& tls, Poller& poller);

  bool is_open() const { return socket_.is_open(); }
  // Null for plain TCP, and once it is closed.
  TlsSession* tls() { return tls_.get(); }

  // Whether bytes have arrived that nothing has read.
  bool HasInput() const;
  // Whether Read has something to report that the poller will not announce.
  bool HasBufferedInput() const { return tls_ && tls_->has_pending_input(); }
  bool HasHungUp() const;

  // Reports the end of input only when it has no bytes to report.
  Progress Read(std::span<char> room);
  // Sends what it can. The rest must be the start of what is written next.
  Progress Write(std::string_view bytes);

  // See Poller::Watch.
  [[nodiscard]] bool Await(Events events, Watcher& watcher) {
    return watch_.Await(events, watcher);
  }

  void Close();

 private:
  Descriptor socket_;
  std::unique_ptr<TlsSession> tls_;  // Ends with the socket, whose descriptor is then reused.
  Poller::Watch watch_;
};

}  // namespace footfall::net
