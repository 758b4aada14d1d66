#include "server/dispatch/confirmation.h"

#include <utility>

#include "data/persistence/persistence.h"
#include "server/dispatch/invoke.h"

namespace footfall::dispatch {
namespace {

void ReplaceUnconfirmedReplies(Worker& worker, Session& session, std::string_view error) {
  resp::Buffer& output = session.reply.buffer();
  const std::string copy(output.view());
  const std::string_view replies = copy;
  output.Consume(output.size());
  std::size_t copied = 0;
  for (const Session::Extent& reply : session.unconfirmed) {
    output.Append(replies.substr(copied, reply.begin - copied));
    if (reply.end > reply.begin) Reject(worker, nullptr, session.reply, error);
    copied = reply.end;
  }
  output.Append(replies.substr(copied));
}

}  // namespace

bool ConfirmWrites(Worker& worker, Session& session, std::function<void()> done) {
  // Not only its own changes: a PFADD that changed nothing relies on another client's.
  persistence::Persistence& persistence = worker.services.persistence;
  const changes::Position position = persistence.changes().end();
  if (persistence.aof().Commit(position, worker.settings->appendfsync)) {
    session.unconfirmed.clear();
    return true;
  }
  persistence.aof().Await(
      position, [&worker, post = session.post, done = std::move(done)](const absl::Status& status) {
        std::string error;
        if (!status.ok()) error = LogFailureReply(status) + ". This write may still take effect.";
        post([&worker, error, done](Session& waiting) {
          if (!error.empty()) ReplaceUnconfirmedReplies(worker, waiting, error);
          waiting.unconfirmed.clear();
          done();
        });
      });
  return false;
}

// Without the path, which only the operator should see.
std::string LogFailureReply(const absl::Status& failure) {
  std::string_view reason = Message(failure);
  if (const std::size_t colon = reason.rfind(": "); colon != std::string_view::npos) {
    reason.remove_prefix(colon + 2);
  }
  return fmt::format("MISCONF Errors writing to the AOF file: {}", reason);
}

}  // namespace footfall::dispatch
