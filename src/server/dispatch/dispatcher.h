#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "server/dispatch/lookahead.h"
#include "server/dispatch/request.h"
#include "server/dispatch/services.h"
#include "server/dispatch/worker.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

// Takes a client's request to its handler: finds the command, checks it, and queues it or takes its
// locks and runs it. Each thread has its own.
class Dispatcher {
 public:
  // See Worker for `serve_others`.
  Dispatcher(const Services& services, int thread_index, std::function<void()> serve_others)
      : worker_(services, services.statistics.thread(thread_index), std::move(serve_others)),
        is_event_loop_(true) {}
  // For a thread that is no event loop. Its commands are not in the statistics, and are never
  // paused or run in the background.
  Dispatcher(const Services& services, ThreadCounters& counters)
      : worker_(services, counters, [] {}) {}

  // Good until the next Execute or BeginBatch.
  const config::Settings& settings() const { return *worker_.settings; }
  ThreadCounters& counters() { return worker_.counters; }
  Statistics& statistics() { return worker_.services.statistics; }
  std::int64_t now_ns() const { return worker_.now_ns; }
  std::int64_t ReadClock() { return worker_.ReadClock(); }

  // Whether a read of another node's series is answered, and not with MOVED. That is only for a
  // thread that is no event loop, and which may wait.
  void set_forwards_reads(bool forwards) { forwards_reads_ = forwards; }

  // Around a session's life. Open may turn the client away, with a reply.
  void Open(sessions::Session& session);
  void Close(sessions::Session& session);
  // The same as Open, for a session that is not listed among the clients, and needs no Close.
  void Admit(sessions::Session& session);

  // The error that PING would give a client that has logged in, or that a write would get for
  // want of memory or from Sentinel's fence, if any.
  std::optional<std::string> HealthProblem();

  // Call before each run of requests that arrived together. Their time is the clock's latest
  // reading: this one, or that of a later command which was timed or had to wait for a lock.
  void BeginBatch();

  // `args` must not be empty. False if a pause holds the request back: the session then waits, and
  // the request must be given again once it is ready.
  bool Execute(sessions::Session& session, resp::Arguments args);

  // A quicker way for pipelines: Execute these in order, or as many as is wanted, and then read
  // again. There are none unless `input` starts with a plain request.
  std::span<Resolved> ReadAhead(const sessions::Session& session, std::string_view input);
  bool Execute(sessions::Session& session, Resolved& next);

  // Call after a batch that leaves the session with unconfirmed replies. See confirmation.h.
  bool ConfirmWrites(sessions::Session& session, std::function<void()> done);

 private:
  enum class Outcome { kAnswered, kAwaitsLog, kPaused };

  Outcome Dispatch(sessions::Session& session, Resolved& next);
  bool JudgesDataCommandsAlike(const sessions::Session& session) const;
  std::optional<std::string> Refusal(const Request& request);
  std::optional<std::string> RefusalForResources(const Request& request);
  void Refuse(sessions::Session& session, const Command* command, std::string_view error);
  Outcome Run(sessions::Session& session, Request& request);
  // Whether it is a read that gets its series from wherever in the cluster they are.
  bool FindsItsSeries(const Request& request) const;
  void RunLongRead(sessions::Session& session, const Request& request);
  bool IsPaused() const;
  bool IsOutOfMemory();

  Worker worker_;
  const bool is_event_loop_ = false;
  bool forwards_reads_ = false;
  Lookahead lookahead_;
  // kReadOnly and kWrite, if such a data command has passed Refusal since the last ReadAhead, and
  // no other command has run since. The requests that were read with it had all arrived by then, so
  // the same verdict serves them.
  Flags cleared_ = 0;
};

}  // namespace footfall::dispatch
