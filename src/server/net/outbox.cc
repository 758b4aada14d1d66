#include "server/net/outbox.h"

#include <utility>

#include <asio/post.hpp>

#include "server/net/connection.h"

namespace footfall::net {

void Outbox::Add(std::shared_ptr<Connection> connection) {
  if (waiting_.empty()) asio::post(io_, [this] { Empty(); });
  waiting_.push_back(std::move(connection));
}

// Asio tries a read as soon as it is asked for one. After all the writes, more of them find bytes.
void Outbox::Empty() {
  std::erase_if(waiting_, [](const auto& connection) { return !connection->SendReplies(); });
  for (const auto& connection : waiting_) connection->CarryOn();
  waiting_.clear();
}

}  // namespace footfall::net
