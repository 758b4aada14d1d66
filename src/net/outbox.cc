#include "net/outbox.h"

#include <utility>

#include <asio/post.hpp>

#include "net/connection.h"

namespace footfall::net {

void Outbox::Open() {
  if (!std::exchange(open_, true)) asio::post(io_, [this] { Empty(); });
}

void Outbox::Add(std::shared_ptr<Connection> connection) {
  Open();
  waiting_.push_back(std::move(connection));
}

// Asio tries a read as soon as it is asked for one. After all the writes, more of them find bytes.
void Outbox::Empty() {
  open_ = false;
  std::erase_if(waiting_, [](const auto& connection) { return !connection->SendReplies(); });
  for (const auto& connection : waiting_) connection->CarryOn();
  waiting_.clear();
}

}  // namespace footfall::net
