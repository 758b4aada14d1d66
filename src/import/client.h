#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "import/channel.h"
#include "import/endpoint.h"
#include "import/reply.h"

namespace footfall::importer {

// Connects and logs in when it is first called, and again wherever MOVED sends it.
class Client {
 public:
  explicit Client(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  // An error reply is a reply. A failure starts with the server's address.
  absl::StatusOr<Reply> Call(const std::vector<std::string_view>& command);

  void Disconnect() { channel_.reset(); }
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  absl::Status Connect();
  absl::Status Require(const std::vector<std::string_view>& command, std::string_view purpose);
  absl::StatusOr<Reply> Exchange(const std::vector<std::string_view>& command);
  absl::Status Follow(std::string_view redirection);

  Endpoint endpoint_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace footfall::importer
