#include "server/dispatch/background_reads.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "server/dispatch/long_read.h"

namespace footfall::dispatch {
namespace {

// Well under the HTTP server's connections, so that health checks and scrapes still find one.
constexpr int kMostWaitsOnOwnThreads = 48;

}  // namespace

struct BackgroundReads::Job {
  Job(const Session& session, const Request& request)
      : stand_in(session.peer, session.post), read(request, stand_in, /*forwards=*/false) {
    stand_in.user = session.user;
    stand_in.name = session.name;
    stand_in.database = session.database;
    stand_in.reads_from_replica = session.reads_from_replica;
  }

  LongRead::Next Step(Worker& worker) {
    if (!deadline_ms || worker.services.clock.SteadyMillis() <= *deadline_ms)
      return read.Step(worker);
    read.Refuse(worker, "CLUSTERDOWN the question has waited too long for its turn");
    return LongRead::Next::kNothing;
  }

  Session stand_in;  // With what a read, MONITOR and SLOWLOG need of the real one.
  LongRead read;
  // Of another node's question: by then that node has given up. It is the steady clock's.
  std::optional<std::int64_t> deadline_ms;
};

BackgroundReads::BackgroundReads(const Services& services) : services_(services) {
  for (int index = 0; index < services.statistics.thread_count(); ++index) {
    threads_.emplace_back([this, index](const std::stop_token& stop) {
      Work(stop, services_.statistics.background_thread(index));
    });
  }
}

[[gnu::noinline]] void BackgroundReads::Start(Session& session, const Request& request) {
  JobPtr job = std::make_shared<Job>(session, request);
  if (request.command.name.starts_with("peer|")) {
    job->deadline_ms = services_.clock.SteadyMillis() +
                       std::chrono::milliseconds(gathering::PeerQueue::kPatience).count();
  }
  session.state = Session::State::kWaiting;

  const std::scoped_lock lock(mutex_);
  new_jobs_.push_back(std::move(job));
  has_job_.notify_one();
}

bool BackgroundReads::BeginWaitOnOwnThread() {
  const std::scoped_lock lock(mutex_);
  if (waits_on_own_threads_ == kMostWaitsOnOwnThreads) return false;
  ++waits_on_own_threads_;
  return true;
}

void BackgroundReads::EndWaitOnOwnThread() {
  const std::scoped_lock lock(mutex_);
  --waits_on_own_threads_;
}

void BackgroundReads::Resume(JobPtr job, std::chrono::milliseconds pause) {
  const std::scoped_lock lock(mutex_);
  begun_jobs_.emplace(std::chrono::steady_clock::now() + pause, std::move(job));
  // Each idle thread must know when it is due, since any other may be busy by then.
  pause.count() > 0 ? has_job_.notify_all() : has_job_.notify_one();
}

BackgroundReads::JobPtr BackgroundReads::TakeJob(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto next_due = [&] {
    return begun_jobs_.empty() ? Time::max() : begun_jobs_.begin()->first;
  };
  while (!stop.stop_requested()) {
    const Time due = next_due();
    if (due <= std::chrono::steady_clock::now())
      return std::move(begun_jobs_.extract(begun_jobs_.begin()).mapped());
    if (!new_jobs_.empty()) {
      JobPtr job = std::move(new_jobs_.front());
      new_jobs_.pop_front();
      return job;
    }
    const auto has_news = [&] { return !new_jobs_.empty() || next_due() < due; };
    due == Time::max() ? has_job_.wait(lock, stop, has_news)
                       : has_job_.wait_until(lock, stop, due, has_news);
  }
  return nullptr;
}

void BackgroundReads::Work(const std::stop_token& stop, ThreadCounters& counters) {
  while (const JobPtr job = TakeJob(stop)) {
    Worker worker(services_, counters, [] {});
    switch (job->Step(worker)) {
      case LongRead::Next::kAsk:
        job->read.SendQuestions(services_, [this, job] { Resume(job, {}); });
        break;
      case LongRead::Next::kPause:
        Resume(job, job->read.pause());
        break;
      case LongRead::Next::kNothing:
        job->stand_in.post([job](Session& session) {
          if (session.state == Session::State::kWaiting) session.state = Session::State::kReady;
          if (!session.muted()) session.reply.Append(job->read.reply());
        });
        break;
    }
  }
}

}  // namespace footfall::dispatch
