#include "server/net/poller.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/check.h"

namespace footfall::net {

void Poller::Watch::End() {
  awaited_ = 0;
  Register();
}

// A socket with no events leaves the set, because epoll would still report its hang-up.
bool Poller::Watch::Register() {
  if (registered_ == awaited_) return true;
  const int change = awaited_ == 0      ? EPOLL_CTL_DEL
                     : registered_ == 0 ? EPOLL_CTL_ADD
                                        : EPOLL_CTL_MOD;
  epoll_event interest{.events = awaited_, .data = {.ptr = this}};
  if (epoll_ctl(poller_.epoll_.get(), change, socket_, &interest) != 0) return false;
  registered_ = awaited_;
  return true;
}

void Poller::Watch::Report(Events reported) {
  if ((reported & (EPOLLERR | EPOLLHUP)) != 0) reported = kInput | kRoom;
  if ((reported & ~awaited_) != 0) Register();
  const Events events = reported & awaited_;
  awaited_ &= ~events;
  if (events != 0) watcher_->OnReady(events);
}

// The server has made room for these descriptors before it starts its loops.
Poller::Poller()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), wake_up_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  // Each write is an edge, so it need never be read.
  epoll_event interest{.events = EPOLLIN | EPOLLET, .data = {.ptr = nullptr}};
  FOOTFALL_CHECK(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, wake_up_.get(), &interest) == 0);
}

void Poller::Poll(bool may_wait) {
  polling_thread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  std::array<epoll_event, 128> ready;
  const int count = epoll_wait(epoll_.get(), ready.data(), static_cast<int>(ready.size()),
                               may_wait ? LongestWaitMillis() : 0);
  for (const epoll_event& each : std::span(ready).first(std::max(count, 0))) {
    if (each.data.ptr != nullptr) static_cast<Watch*>(each.data.ptr)->Report(each.events);
  }

  // Each ends before the next begins, as others may be waiting for what it holds.
  for (Task& task : TakeDueTasks()) {
    if (!stopped()) std::exchange(task, nullptr)();
  }
}

void Poller::PostAfter(std::chrono::seconds delay, Task task) {
  timers_.emplace(SteadyClock::now() + delay, std::move(task));
}

void Poller::Post(Task task) {
  const std::lock_guard lock(mutex_);
  posted_.push_back(std::move(task));
  if (has_posted_.exchange(true)) return;
  // The polling thread looks for tasks before it waits.
  if (polling_thread_.load(std::memory_order_relaxed) != std::this_thread::get_id())
    eventfd_write(wake_up_.get(), 1);
}

void Poller::Stop() {
  stopped_ = true;
  Post([] {});
}

// -1 is for ever.
int Poller::LongestWaitMillis() const {
  if (has_posted_ || stopped()) return 0;
  if (timers_.empty()) return -1;
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(timers_.begin()->first - SteadyClock::now());
  return std::max(static_cast<int>(left.count()), 0);
}

// Tasks that these post wait for the next poll, so that they cannot starve the sockets.
std::vector<Poller::Task> Poller::TakeDueTasks() {
  std::vector<Task> due;
  if (has_posted_) {
    const std::lock_guard lock(mutex_);
    due.swap(posted_);
    has_posted_ = false;
  }
  while (!timers_.empty() && timers_.begin()->first <= SteadyClock::now()) {
    due.push_back(std::move(timers_.begin()->second));
    timers_.erase(timers_.begin());
  }
  return due;
}

}  // namespace footfall::net
