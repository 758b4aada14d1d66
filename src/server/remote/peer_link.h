#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ssl/stream.hpp>

#include "base/status.h"
#include "formats/resp/buffer.h"
#include "server/config/address.h"
#include "server/remote/channel.h"
#include "server/remote/reply.h"

namespace footfall::remote {

// One connection of Peers, plain or TLS. It does one thing at a time, on its context's thread.
// Every failure is kUnavailable, and final.
class PeerLink : public std::enable_shared_from_this<PeerLink> {
 public:
  explicit PeerLink(asio::io_context& io) : resolver_(io), socket_(io) {}

  void Connect(const config::Address& node, const Tls& tls,
               std::function<void(const absl::Status&)> done);
  // `request` is a command in RESP.
  void Call(std::string request, std::function<void(absl::StatusOr<Reply>)> done);

  // Between calls: false if the other end has closed it meanwhile.
  bool IsUsable();
  // Makes what it is doing fail.
  void Close();

 private:
  void StartTls(const Tls& tls, const std::string& host,
                const std::function<void(const absl::Status&)>& done);
  void ReadReply();
  void Finish(absl::StatusOr<Reply> reply);

  asio::ip::tcp::resolver resolver_;
  asio::ip::tcp::socket socket_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> secure_;
  bool is_closed_ = false;
  std::string request_;
  resp::Buffer input_;
  ReplyParser parser_{0};
  std::function<void(absl::StatusOr<Reply>)> done_;
};

}  // namespace footfall::remote
