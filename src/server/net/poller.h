// What an event loop waits for: its sockets, tasks from any thread, and timers.
//
// It uses epoll directly, because a request then costs three system calls: the wait, a read and a
// write. Asio also tries a read before each wait, and polls once more before each posted handler.
#pragma once

#include <sys/epoll.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "server/net/descriptor.h"

namespace footfall::net {

using Events = std::uint32_t;
inline constexpr Events kInput = EPOLLIN;
inline constexpr Events kRoom = EPOLLOUT;

class Watcher {
 public:
  virtual ~Watcher() = default;

  // It may end its own watch, but no other.
  virtual void OnReady(Events events) = 0;
};

// Only one thread polls, and only that one may use it, except where noted.
class Poller {
 public:
  using Task = absl::AnyInvocable<void()>;

  // The events that are awaited on one socket. It must be ended before the socket is closed, unless
  // there will be no more polls.
  class Watch {
   public:
    Watch(Poller& poller, int socket) : poller_(poller), socket_(socket) {}
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

    // Adds to them. The watcher is told once of each, or of all if the socket has failed. False if
    // the system has no memory for that.
    [[nodiscard]] bool Await(Events events, Watcher& watcher) {
      watcher_ = &watcher;
      awaited_ |= events;
      return (awaited_ & ~registered_) == 0 || Register();
    }
    void End();

   private:
    friend Poller;

    bool Register();
    void Report(Events reported);

    Poller& poller_;
    const int socket_;
    Watcher* watcher_ = nullptr;
    Events awaited_ = 0;
    // An event stays registered until it comes unawaited, as it is usually soon awaited again.
    Events registered_ = 0;
  };

  Poller();

  // Tells the watchers of the sockets that are ready, and then runs the tasks that are due. With
  // `may_wait`, it first waits until there is one or the other. Neither may poll.
  void Poll(bool may_wait);
  void PostAfter(std::chrono::seconds delay, Task task);

  // These may be called from any thread.

  // Tasks run in the order of posting.
  void Post(Task task);
  // No further task is started.
  void Stop();
  bool stopped() const { return stopped_.load(std::memory_order_relaxed); }

 private:
  using SteadyClock = std::chrono::steady_clock;

  int LongestWaitMillis() const;
  std::vector<Task> TakeDueTasks();

  const Descriptor epoll_;
  const Descriptor wake_up_;
  std::multimap<SteadyClock::time_point, Task> timers_;

  std::atomic<std::thread::id> polling_thread_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;  // A leaf. It is needed to change the next two.
  std::vector<Task> posted_;
  std::atomic<bool> has_posted_ = false;
};

}  // namespace footfall::net
