#include "integration/harness/client.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <memory>
#include <optional>

namespace footfall::test {
namespace {

Descriptor ConnectTo(const sockaddr* address, socklen_t size) {
  Descriptor fd(Checked(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  const timeval limit{.tv_sec = kPatience.count()};
  Checked(setsockopt(fd.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit), "setsockopt");
  Checked(connect(fd.get(), address, size), "connect");
  return fd;
}

}  // namespace

std::string Encode(const Words& command) {
  std::string bytes;
  const auto add_length = [&](const char* type, std::size_t length) {
    bytes.append(type).append(std::to_string(length)).append("\r\n");
  };
  add_length("*", command.size());
  for (const std::string& word : command) {
    add_length("$", word.size());
    bytes.append(word).append("\r\n");
  }
  return bytes;
}

Client Client::OverTcp(const std::string& address, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    throw std::invalid_argument(address + " is not an address");
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  Descriptor fd = ConnectTo(found->ai_addr, found->ai_addrlen);
  const int on = 1;
  Checked(setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  return Client(std::move(fd));
}

Client Client::OverUnixSocket(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) throw std::invalid_argument(path + " is too long");
  path.copy(address.sun_path, path.size());
  return Client(ConnectTo(reinterpret_cast<sockaddr*>(&address), sizeof address));
}

Reply Client::Call(const Words& command) {
  Send(Encode(command));
  return Read();
}

std::vector<Reply> Client::Pipeline(const std::vector<Words>& commands) {
  std::string bytes;
  for (const Words& command : commands) bytes += Encode(command);
  Send(bytes);
  std::vector<Reply> replies(commands.size());
  for (Reply& reply : replies) reply = Read();
  return replies;
}

void Client::Send(std::string_view bytes) {
  while (!bytes.empty()) {
    WaitFor(socket_, POLLOUT);
    const ssize_t size =
        send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size < 0 && (errno == EPIPE || errno == ECONNRESET)) return;
    if (size < 0 && errno == EAGAIN) continue;
    bytes.remove_prefix(Checked(static_cast<int>(size), "send"));
  }
}

void Client::FinishSending() { Checked(shutdown(socket_.get(), SHUT_WR), "shutdown"); }

Reply Client::Read() {
  while (true) {
    const std::string_view unread(input_.data() + consumed_, input_.size() - consumed_);
    std::string_view rest = unread;
    if (std::optional<Reply> reply = TakeReply(rest)) {
      last_reply_bytes_ = unread.substr(0, unread.size() - rest.size());
      consumed_ += last_reply_bytes_.size();
      return *std::move(reply);
    }
    if (!Receive()) throw ConnectionClosed();
  }
}

std::string Client::ReadUntilClosed() {
  while (Receive()) continue;
  return std::exchange(input_, {});
}

bool Client::Receive() {
  input_.erase(0, std::exchange(consumed_, 0));
  WaitFor(socket_, POLLIN);
  std::array<char, 1 << 16> block;
  const ssize_t size = recv(socket_.get(), block.data(), block.size(), 0);
  if (size == 0 || (size < 0 && errno == ECONNRESET)) return false;
  input_.append(block.data(), Checked(static_cast<int>(size), "recv"));
  return true;
}

}  // namespace footfall::test
