#include "server/gathering/peer_queue.h"

#include <utility>

namespace footfall::gathering {
namespace {

constexpr std::size_t kMostOpenQuestions = 16;

absl::Status Silence() {
  return absl::DeadlineExceededError(
      fmt::format("no answer in {} seconds", PeerQueue::kPatience.count()));
}

}  // namespace

void PeerQueue::Ask(remote::Peers& peers, const config::Address& node,
                    std::vector<std::string> command, remote::Peers::Done done) {
  std::unique_lock lock(mutex_);
  Line& line = lines_.try_emplace(node.ToString(), Line{node}).first->second;
  line.waiting.push_back(
      {std::move(command), std::chrono::steady_clock::now() + kPatience, std::move(done)});
  lock.unlock();
  Advance(peers, line);
}

// Those that wait need no timer, since the open ones have earlier deadlines.
void PeerQueue::Advance(remote::Peers& peers, Line& line) {
  std::unique_lock lock(mutex_);
  if (std::exchange(line.is_advancing, true)) return;
  while (!line.waiting.empty() && line.open < kMostOpenQuestions) {
    Question question = std::move(line.waiting.front());
    line.waiting.pop_front();
    ++line.open;
    lock.unlock();
    Send(peers, line, std::move(question));
    lock.lock();
  }
  line.is_advancing = false;
}

void PeerQueue::Send(remote::Peers& peers, Line& line, Question question) {
  auto finish = [this, &peers, &line,
                 done = std::move(question.done)](const remote::Peers::Answer& answer) {
    absl::IsDeadlineExceeded(answer.status()) ? done(Silence()) : done(answer);
    {
      const std::lock_guard lock(mutex_);
      --line.open;
    }
    Advance(peers, line);
  };
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(question.deadline -
                                                                 std::chrono::steady_clock::now());
  if (left.count() <= 0) return finish(Silence());
  peers.Ask(line.node, question.command, left, std::move(finish));
}

}  // namespace footfall::gathering
