#include "server/net/round.h"

#include "server/net/connection.h"

namespace footfall::net {

bool Round::ServeNext() {
  if (waiting_.empty()) return false;
  std::shared_ptr<Connection> connection = std::move(waiting_.front());
  waiting_.pop_front();
  connection->Serve();
  served_.push_back(std::move(connection));
  return true;
}

void Round::SendReplies() {
  for (const auto& connection : served_) {
    if (connection->SendReplies()) connection->CarryOn();
  }
  served_.clear();
}

}  // namespace footfall::net
