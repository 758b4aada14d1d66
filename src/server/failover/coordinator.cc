#include "server/failover/coordinator.h"

#include <chrono>

namespace footfall::failover {

Coordinator::~Coordinator() { dialer_.Stop(); }

void Coordinator::Start() {
  guard_.UpdateFence();
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Coordinator::Wake() {
  const std::lock_guard lock(mutex_);
  has_work_ = true;
  woken_.notify_one();
}

void Coordinator::Run(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  while (!stop.stop_requested()) {
    const bool is_failing_over = planned_.Step();
    const bool is_taking_over = takeover_.Step();
    guard_.Step(dialer_);
    notices_.Tick();

    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, is_failing_over || is_taking_over ? 2ms : 100ms,
                    [&] { return has_work_; });
    has_work_ = false;
  }
}

}  // namespace footfall::failover
