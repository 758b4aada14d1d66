#include "server/dispatch/background_reads.h"

#include <utility>

#include "server/dispatch/call.h"
#include "server/dispatch/invoke.h"

namespace footfall::dispatch {

BackgroundReads::BackgroundReads(const Services& services) : services_(services) {
  for (int index = 0; index < services.statistics.thread_count(); ++index) {
    threads_.emplace_back([this, index](const std::stop_token& stop) {
      Work(stop, services_.statistics.background_thread(index));
    });
  }
}

[[gnu::noinline]] void BackgroundReads::Start(Session& session, const Request& request) {
  std::shared_ptr<Job> job(new Job{
      request.command, {request.args.begin(), request.args.end()}, {session.peer, session.post}});
  Session& stand_in = job->stand_in;
  stand_in.user = session.user;
  stand_in.name = session.name;
  stand_in.database = session.database;
  stand_in.reads_from_replica = session.reads_from_replica;
  stand_in.reply.set_protocol(session.reply.protocol());
  session.state = Session::State::kWaiting;

  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  has_job_.notify_one();
}

std::shared_ptr<BackgroundReads::Job> BackgroundReads::TakeJob(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  has_job_.wait(lock, stop, [&] { return !jobs_.empty(); });
  if (stop.stop_requested()) return nullptr;
  std::shared_ptr<Job> job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void BackgroundReads::Work(const std::stop_token& stop, ThreadCounters& counters) {
  while (const std::shared_ptr<Job> job = TakeJob(stop)) {
    Worker worker(services_, counters, [] {});
    worker.ReadClock();
    const std::vector<std::string_view> args(job->words.begin(), job->words.end());
    Request request(job->command, args, job->stand_in, services_.keyspace);
    request.shards = 0;
    Call call(request, job->stand_in, worker);
    Invoke(call);

    job->stand_in.post([job](Session& session) {
      if (session.state == Session::State::kWaiting) session.state = Session::State::kReady;
      if (!session.muted()) session.reply.Append(job->stand_in.reply);
    });
  }
}

}  // namespace footfall::dispatch
