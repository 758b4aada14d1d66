#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "server/remote/call.h"
#include "server/remote/channel.h"
#include "tools/client/endpoint.h"

namespace footfall::importer {

// Connects and logs in when it is first called, and again wherever MOVED sends it. Any wait
// gives up after 30 seconds. SIGPIPE must be ignored.
class Client {
 public:
  explicit Client(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  // An error reply is a reply. A failure starts with the server's address.
  absl::StatusOr<remote::Reply> Call(const remote::Words& command);

  void Disconnect() { channel_.reset(); }
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  absl::Status Connect();
  absl::Status Follow(std::string_view redirection);

  Endpoint endpoint_;
  std::unique_ptr<remote::Channel> channel_;
};

}  // namespace footfall::importer
