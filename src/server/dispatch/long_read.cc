#include "server/dispatch/long_read.h"

#include <algorithm>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include "formats/resp/reader.h"
#include "server/acl/key_rights.h"
#include "server/dispatch/background_reads.h"
#include "server/dispatch/busy_scripts.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/invoke.h"
#include "server/dispatch/routing.h"
#include "server/replication/replication.h"

namespace footfall::dispatch {
namespace {

// With their pauses, they take about four seconds.
constexpr int kMostAttempts = 22;
constexpr std::chrono::milliseconds kFirstPause{2};
constexpr std::chrono::milliseconds kLongestPause{250};

// The node's role and the client's READONLY apply to all its slots alike.
cluster::SlotSet SlotsToReadHere(const cluster::Layout& layout, const Worker& worker,
                                 const Session& session) {
  if (layout.served.none() ||
      Redirection(worker, session, gathering::FirstOf(layout.served), /*writes=*/false))
    return {};
  return layout.served;
}

// It accepts untrusted bytes.
bool IsOneReply(std::string_view bytes) {
  for (std::int64_t missing = 1; missing > 0; --missing) {
    const std::size_t end = bytes.find(resp::kLineEnd);
    std::optional<resp::Element> element = resp::ParseHeader(bytes.substr(0, end));
    if (end == bytes.npos || !element) return false;
    bytes.remove_prefix(end + resp::kLineEnd.size());
    if (element->has_content()) {
      if (!resp::TakeContent(bytes, *element)) return false;
    } else if (resp::HasSize(element->type) && !element->is_nil()) {
      if (element->number > std::ssize(bytes)) return false;
      missing += element->number * (element->type == resp::Type::kMap ? 2 : 1);
    }
  }
  return bytes.empty();
}

}  // namespace

LongRead::LongRead(const Request& request, Session& session, bool forwards)
    : command_(request.command),
      words_(request.args.begin(), request.args.end()),
      session_(session),
      forwards_(forwards) {
  reply_.set_protocol(request.session.reply.protocol());
}

LongRead::Next LongRead::Step(Worker& worker) {
  const std::int64_t started_ns = worker.ReadClock();
  gathering_ ? gathering_->TakeAnswers(*worker.services.cluster.layout()) : Begin(worker);
  reply_.Clear();
  const std::vector<std::string_view> args(words_.begin(), words_.end());
  Request request(command_, args, session_, worker.services.keyspace);
  const auto make_call = [&] {
    return Call(request, session_, worker, reply_, now_ns_, gathering_ ? &*gathering_ : nullptr);
  };
  if (!gathering_ || !gathering_->setback()) {
    WithShardsOfRead(request, worker, [&](bool has_them) {
      Call call = make_call();
      has_them ? Answer(call) : reply_.Error(kBusy);
    });
  }
  busy_ns_ += std::max(worker.ReadClock(), started_ns) - started_ns;

  const Next next = Conclude(worker);
  if (next == Next::kNothing) {
    Call call = make_call();
    RecordCall(call, busy_ns_);
    gathering_.reset();
  }
  return next;
}

void LongRead::Begin(Worker& worker) {
  ++attempts_;
  now_ns_ = worker.now_ns;
  if (!worker.services.cluster.enabled()) return;
  const std::shared_ptr<const cluster::Layout> layout = worker.services.cluster.layout();
  gathering_.emplace(layout, SlotsToReadHere(*layout, worker, session_), detours_);
  if (session_.database != 0)
    gathering_->NoteSetback({Redirection(worker, session_, 0, false).value_or(""), false});
}

void LongRead::Answer(Call& call) {
  // In a cluster, such a replica reads no slot here, and asks the primaries.
  if (call.gathering() == nullptr && call.services().replication.role().lacks_copy())
    return reply_.Error(kNoCopyYet);
  if (call.gathering() != nullptr && !call.keys().empty() && !call.request().SpansSlots()) {
    const int slot = call.keys().front().slot();
    if (forwards_ && !call.gathering()->ReadsHere(slot)) return Forward(call);
    if (!CheckReadsHere(call, slot)) return;
  }
  command_.handler(call);
}

void LongRead::Forward(Call& call) {
  gathering::Gathering& gathering = *call.gathering();
  const std::optional<gathering::Source> source = gathering.SourceOf(call.keys().front().slot());
  if (!source) return;
  gathering::Words command = {"PEER", "RUN", acl::DescribeKeyRights(*session_.user),
                              std::to_string(static_cast<int>(reply_.protocol()))};
  command.insert(command.end(), words_.begin(), words_.end());
  const remote::Reply* answer = gathering.Inquire(*source, command).Answer();
  if (answer == nullptr) return;
  const std::string_view bytes = answer->text;
  if (!IsOneReply(bytes)) return gathering.NoteMalformedAnswer(*source);
  if (!bytes.starts_with('-')) return reply_.buffer().Append(bytes);
  reply_.Error(bytes.substr(1, bytes.find(resp::kLineEnd) - 1));
}

LongRead::Next LongRead::Conclude(Worker& worker) {
  const Services& services = worker.services;
  if (!gathering_) return services.cluster.enabled() ? Next::kPause : Next::kNothing;

  const std::shared_ptr<const cluster::Layout> layout = services.cluster.layout();
  gathering_->CheckSlotsStayed(*layout, SlotsToReadHere(*layout, worker, session_));
  if (gathering_->has_questions() && services.peers == nullptr)
    gathering_->NoteSetback({"CLUSTERDOWN This server cannot reach other nodes", false});
  const std::optional<gathering::Setback>& setback = gathering_->setback();
  if (!setback) return gathering_->has_questions() ? Next::kAsk : Next::kNothing;
  if (setback->may_pass && attempts_ < kMostAttempts) {
    gathering_.reset();
    return Next::kPause;
  }
  reply_.Clear();
  reply_.Error(setback->error);
  return Next::kNothing;
}

void LongRead::SendQuestions(const Services& services, std::function<void()> done) {
  if (!gathering_) return done();
  gathering_->SendQuestions(*services.peers, services.background_reads->peer_queue(),
                            services.background_reads->budget(), std::move(done));
}

std::chrono::milliseconds LongRead::pause() const {
  return std::min(kFirstPause * (1 << (attempts_ - 1)), kLongestPause);
}

void LongRead::Refuse(Worker& worker, std::string_view error) {
  gathering_.reset();
  reply_.Clear();
  Reject(worker, &command_, reply_, error);
}

void LongRead::Finish(Worker& worker) {
  Next next = Step(worker);
  if (next == Next::kNothing) return;
  BackgroundReads* const reads = worker.services.background_reads;
  if (reads != nullptr && !reads->BeginWaitOnOwnThread())
    return Refuse(worker, "TRYAGAIN Too many requests are waiting for other groups");
  const absl::Cleanup end_wait = [reads] {
    if (reads != nullptr) reads->EndWaitOnOwnThread();
  };
  for (; next != Next::kNothing; next = Step(worker)) {
    if (next == Next::kPause) {
      std::this_thread::sleep_for(pause());
      continue;
    }
    const auto answered = std::make_shared<std::promise<void>>();
    const std::future<void> answers = answered->get_future();
    SendQuestions(worker.services, [answered] { answered->set_value(); });
    answers.wait();
  }
}

void WithShardsOfRead(Request& request, Worker& worker,
                      absl::FunctionRef<void(bool has_them)> run) {
  if (request.command.prepare != nullptr) request.command.prepare(request, worker);
  if (request.SpansSlots()) request.shards = 0;
  const auto is_busy = [&] { return worker.services.busy_scripts.any(); };
  keyspace::Keyspace& keyspace = worker.services.keyspace;
  keyspace.BuildDirectories(request.shards | request.ShardsOfKeys(), request.session.database,
                            is_busy);
  const keyspace::ShardLock lock(keyspace, request.shards, is_busy);
  run(!lock.gave_up());
}

bool CheckReadsHere(Call& call, int slot) {
  gathering::Gathering* gathering = call.gathering();
  if (gathering != nullptr && gathering->ReadsHere(slot)) return true;
  if (const auto moved = Redirection(call.worker(), call.session(), slot, /*writes=*/false)) {
    call.reply().Error(*moved);
    return false;
  }
  if (gathering != nullptr)
    gathering->NoteSetback({fmt::format("TRYAGAIN Slot {} has a new owner", slot), true});
  return gathering == nullptr;
}

}  // namespace footfall::dispatch
