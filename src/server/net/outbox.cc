#include "server/net/outbox.h"

#include <utility>

#include <asio/post.hpp>

#include "server/net/connection.h"

namespace footfall::net {

void Outbox::Add(std::shared_ptr<Connection> connection) {
  const bool is_first = waiting_.empty();
  const bool is_alone = std::exchange(latest_, connection.get()) == connection.get();
  waiting_.push_back(std::move(connection));
  if (!is_first) return;
  is_alone ? Empty() : asio::post(io_, [this] { Empty(); });
}

// Asio tries a read as soon as it is asked for one. After all the writes, more of them find bytes.
void Outbox::Empty() {
  std::erase_if(waiting_, [](const auto& connection) { return !connection->SendReplies(); });
  for (const auto& connection : waiting_) connection->CarryOn();
  waiting_.clear();
}

}  // namespace footfall::net
