#include "server/replication/waiters.h"

namespace footfall::replication {
namespace {

// No count is an error.
void Release(const sessions::Mailbox& post, std::optional<std::int64_t> count) {
  post([count](sessions::Session& session) {
    session.state = sessions::Session::State::kReady;
    session.may_wait_for_ever = false;
    if (session.muted()) return;
    if (count) return session.reply.Integer(*count);
    session.reply.Error(
        "UNBLOCKED force unblock from blocking operation, instance state changed (master -> "
        "replica?)");
    session.reply.TakeErrorCode();  // Or the next command would be counted as failed.
  });
}

}  // namespace

void Waiters::Add(sessions::Session& session, Wish wish) {
  session.state = sessions::Session::State::kWaiting;
  session.may_wait_for_ever = true;
  waiting_[session.peer.id] = {session.post, wish};
}

void Waiters::Answer(absl::FunctionRef<std::int64_t(Offset)> count_at, std::int64_t now_ms) {
  std::erase_if(waiting_, [&](const auto& entry) {
    const auto& [post, wish] = entry.second;
    const std::int64_t count = count_at(wish.offset);
    const bool is_over = count >= wish.replicas || now_ms >= wish.deadline_ms.value_or(INT64_MAX);
    if (is_over) Release(post, count);
    return is_over;
  });
}

void Waiters::FailAll() {
  for (const auto& [id, waiter] : waiting_) Release(waiter.post, std::nullopt);
  waiting_.clear();
}

void Waiters::Nudge() const {
  for (const auto& [id, waiter] : waiting_) waiter.post([](sessions::Session&) {});
}

}  // namespace footfall::replication
