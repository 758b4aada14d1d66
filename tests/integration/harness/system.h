// What the harness needs from the operating system. Whatever goes wrong in the harness throws,
// which fails the test and unwinds it, so its processes end. On other threads use std::async.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace footfall::test {

// The limit on every wait. It is there to turn a hang into a failure, and says nothing of speed.
inline constexpr std::chrono::seconds kPatience{60};

// Polls. `what` completes "gave up waiting until".
void WaitUntil(std::string_view what, const std::function<bool()>& condition);

// Passes on the result of a system call, unless it is negative.
int Checked(int result, const char* action);

class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }

 private:
  int fd_;
};

// Waits until `fd` is ready for `events`, which are poll's.
void WaitFor(const Descriptor& fd, short events);

// A free port of 127.0.0.1. It is bound but not listened on, so a server can take it, while the
// kernel gives it to nobody else, even as the server restarts.
class ReservedPort {
 public:
  ReservedPort();

  int number() const { return number_; }

 private:
  Descriptor socket_;
  int number_;
};

bool HasIpv6Loopback();

}  // namespace footfall::test
