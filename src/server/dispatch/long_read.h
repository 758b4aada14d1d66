#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/dispatch/call.h"
#include "server/gathering/gathering.h"

namespace footfall::dispatch {

// A read that takes its own locks, and in a cluster may need other nodes. It goes in steps, between
// which it holds no lock and needs no thread. It starts again if the slots that it reads move.
class LongRead {
 public:
  enum class Next {
    kNothing,  // It has its reply.
    kAsk,      // SendQuestions, and then another step.
    kPause,    // Another step, after pause().
  };

  // The request must have passed every check. `session` must outlast the read. If it `forwards`, a
  // read of one slot of another node is answered too, and not with MOVED.
  LongRead(const Request& request, Session& session, bool forwards);

  // No shard may be held.
  Next Step(Worker& worker);
  // See Gathering::SendQuestions.
  void SendQuestions(const Services& services, std::function<void()> done);
  std::chrono::milliseconds pause() const;

  // Ends it with that error, in place of its next step.
  void Refuse(Worker& worker, std::string_view error);

  // Takes every step on this thread, and waits in between. It is refused if too many threads do.
  void Finish(Worker& worker);

  const resp::Writer& reply() const { return reply_; }

 private:
  void Begin(Worker& worker);
  void Answer(Call& call);
  void Forward(Call& call);
  Next Conclude(Worker& worker);

  const Command& command_;
  const std::vector<std::string> words_;
  Session& session_;
  const bool forwards_;
  resp::Writer reply_;
  int attempts_ = 0;
  std::int64_t busy_ns_ = 0;
  gathering::Detours detours_;
  // Of the present attempt.
  std::int64_t now_ns_ = 0;
  std::optional<gathering::Gathering> gathering_;
};

// Prepares a read, takes the shards that it then asks for, and calls `run`. It cannot have them
// while a script is busy.
void WithShardsOfRead(Request& request, Worker& worker, absl::FunctionRef<void(bool has_them)> run);

// Whether the call may read that slot on this node. If not, it has replied.
bool CheckReadsHere(Call& call, int slot);

}  // namespace footfall::dispatch
