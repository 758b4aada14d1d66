#include "server/remote/dialer.h"

namespace footfall::remote {

absl::Status Dialer::Dial(const std::string& host, int port, std::chrono::seconds patience,
                          const std::function<absl::Status(Channel&)>& use) {
  const absl::StatusOr<Tls> tls = tls_();
  if (!tls.ok()) return absl::UnavailableError(tls.status().message());
  Channel channel(patience);
  {
    const std::lock_guard lock(mutex_);
    if (interrupted_) return absl::UnavailableError("it was interrupted");
    channel_ = &channel;
  }
  absl::Status status = Annotate(channel.Connect(host, port, *tls), "cannot connect");
  if (status.ok()) status = use(channel);
  const std::lock_guard lock(mutex_);
  channel_ = nullptr;
  return status;
}

bool Dialer::Sleep(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  return !woken_.wait_for(lock, time, [&] { return interrupted_; });
}

void Dialer::Interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  if (channel_ != nullptr) channel_->Interrupt();
  woken_.notify_one();
}

void Dialer::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  Interrupt();
}

bool Dialer::Resume() {
  const std::lock_guard lock(mutex_);
  interrupted_ = stopped_;
  return !stopped_;
}

}  // namespace footfall::remote
