#include "integration/harness/system.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace footfall::test {

void WaitUntil(std::string_view what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(std::string("gave up waiting until ").append(what));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

int Checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

void WaitFor(const Descriptor& fd, short events) {
  constexpr int kTimeoutMs = std::chrono::milliseconds(kPatience).count();
  pollfd watched{.fd = fd.get(), .events = events};
  if (Checked(poll(&watched, 1, kTimeoutMs), "poll") == 0) {
    throw std::runtime_error(events == POLLIN ? "gave up waiting to read"
                                              : "gave up waiting to write");
  }
}

ReservedPort::ReservedPort()
    : socket_(Checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")) {
  const int on = 1;
  Checked(setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "setsockopt");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  Checked(bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  Checked(getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  number_ = ntohs(address.sin_port);
}

bool HasIpv6Loopback() {
  const Descriptor probe(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
  return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace footfall::test
