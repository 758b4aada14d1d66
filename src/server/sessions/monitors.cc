#include "server/sessions/monitors.h"

#include <memory>
#include <string>

#include <fmt/core.h>

#include "base/words.h"

namespace footfall::sessions {

void Monitors::Add(Session& session) {
  session.monitoring = true;
  const std::lock_guard lock(mutex_);
  mailboxes_.emplace(session.peer.id, &session.post);
  empty_ = false;
}

void Monitors::Remove(Session& session) {
  if (!session.monitoring) return;
  session.monitoring = false;
  const std::lock_guard lock(mutex_);
  mailboxes_.erase(session.peer.id);
  empty_ = mailboxes_.empty();
}

void Monitors::Show(std::int64_t now_us, int database, std::string_view source,
                    std::span<const std::string_view> words) const {
  const auto line = std::make_shared<std::string>(
      fmt::format("{}.{:06} [{} {}]", now_us / 1'000'000, now_us % 1'000'000, database, source));
  for (const std::string_view word : words) line->append(" ").append(QuoteWord(word));

  const std::lock_guard lock(mutex_);
  for (const auto& [id, post] : mailboxes_) {
    (*post)([line](Session& session) {
      if (session.monitoring) session.reply.Simple(*line);
    });
  }
}

}  // namespace footfall::sessions
