#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "base/status.h"
#include "server/remote/channel.h"

namespace footfall::remote {

// Gives the TLS for a new connection, as the settings then say.
using TlsSource = std::function<absl::StatusOr<Tls>()>;

// Makes one thread's connections, one at a time, and lets other threads interrupt it.
class Dialer {
 public:
  explicit Dialer(TlsSource tls) : tls_(std::move(tls)) {}

  // Connects, and gives `use` the channel. It fails as the channel does, or as `use` does.
  absl::Status Dial(const std::string& host, int port, std::chrono::seconds patience,
                    const std::function<absl::Status(Channel&)>& use);

  // False if it is interrupted.
  bool Sleep(std::chrono::milliseconds time);

  // Ends the present call of those two, and any later one until Resume. Any thread may call these.
  void Interrupt();
  void Stop();
  // Call it before looking at what an interruption would be about. False after Stop.
  bool Resume();

 private:
  const TlsSource tls_;
  std::mutex mutex_;  // A leaf.
  std::condition_variable woken_;
  const Channel* channel_ = nullptr;
  bool interrupted_ = false;
  bool stopped_ = false;
};

}  // namespace footfall::remote
