#include "server/net/connection.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <asio/post.hpp>
#include <spdlog/spdlog.h>

#include "server/sessions/registry.h"

namespace footfall::net {
namespace {

using State = sessions::Session::State;
using Outcome = resp::RequestParser::Outcome;

// Reads start small, and grow for a client that fills them.
constexpr std::size_t kFirstReadBytes = std::size_t{4} << 10;
constexpr std::size_t kLargestReadBytes = std::size_t{64} << 10;

// A batch that reaches either limit lets the thread's other clients have a turn.
constexpr std::int64_t kBatchNanos = 1'000'000;
constexpr std::size_t kBatchReplyBytes = std::size_t{128} << 10;

constexpr config::OutputLimit kOutputLimitBeforeAuth = {.hard_bytes = std::size_t{64} << 10};
constexpr config::OutputLimit kNoOutputLimit = {};

const config::OutputLimit& OutputLimitOf(const sessions::Session& session,
                                         const config::OutputLimits& limits) {
  if (session.is_replica()) return kNoOutputLimit;  // Its feed knows how far behind it is.
  if (!session.authenticated) return kOutputLimitBeforeAuth;
  return session.subscription_count() > 0 ? limits.pubsub : limits.normal;
}

// A batch may log in or unsubscribe, so while it runs the looser limit holds. 0 is none.
std::size_t OutputLimitInBatch(const sessions::Session& session,
                               const config::OutputLimits& limits) {
  const std::size_t own = OutputLimitOf(session, limits).hard_bytes;
  const std::size_t normal = limits.normal.hard_bytes;
  return own == 0 || normal == 0 ? 0 : std::max(own, normal);
}

// The size of an empty block that is only kept to make the next large batch cheaper.
std::size_t SpareBytes(const resp::Buffer& buffer) {
  return buffer.empty() && buffer.capacity() > kFirstReadBytes ? buffer.capacity() : 0;
}

std::size_t BytesInUse(const resp::Buffer& buffer) {
  return buffer.empty() ? 0 : buffer.capacity();
}

}  // namespace

Connection::Connection(Transport transport, sessions::Peer peer, const dispatch::Services& services,
                       dispatch::Dispatcher& dispatcher, Outbox& outbox, sessions::Mailbox mailbox,
                       std::function<void()> on_closed)
    : transport_(std::move(transport)),
      session_(std::move(peer), std::move(mailbox)),
      services_(services),
      dispatcher_(dispatcher),
      outbox_(outbox),
      on_closed_(std::move(on_closed)),
      read_size_(kFirstReadBytes),
      spare_memory_(services.clients.spare_memory()) {}

void Connection::Start() {
  dispatcher_.Open(session_);
  Serve();
}

void Connection::Run(const sessions::Task& task) {
  if (in_batch_) return tasks_after_batch_.push_back(task);
  LimitOutput(
      OutputLimitOf(session_, dispatcher_.settings().client_output_buffer_limit).hard_bytes);
  task(session_);
  if (session_.may_wait_for_ever && transport_.HasHungUp()) session_.killed = true;
  if (session_.reply.buffer().overflowed() || session_.killed) return Flush();
  serve_pending_ ? FlushSoon() : Serve();
}

void Connection::CloseIfIdleSince(std::int64_t steady_ms) {
  const bool expects_something = in_batch_ || session_.subscription_count() > 0 ||
                                 session_.monitoring || session_.state == State::kWaiting ||
                                 session_.is_replica() || !session_.unconfirmed.empty();
  // A request may be waiting unread because another client has kept the thread busy.
  if (!expects_something && session_.active_ms < steady_ms && !transport_.HasInput()) Close();
}

void Connection::Read() {
  input_.Trim();
  parser_.Trim();
  if (SpareBytes(input_) > 0 && services_.clients.HasTooMuchSpareMemory()) {
    input_ = {};
    read_size_ = kFirstReadBytes;
  }
  const std::span<char> room = input_.Room(read_size_);
  AccountForMemory();
  serve_pending_ = true;
  transport_.Read(room, [self = shared_from_this()](std::error_code error, std::size_t bytes) {
    self->OnRead(error, bytes);
  });
}

void Connection::OnRead(std::error_code error, std::size_t bytes) {
  dispatcher_.counters().input_bytes.Add(bytes);
  input_.Commit(bytes);
  if (bytes >= read_size_) read_size_ = std::min(2 * read_size_, kLargestReadBytes);

  // A client that has only finished sending still gets its replies.
  if (error) session_.state = State::kClosing;
  Serve();
}

void Connection::Serve() {
  serve_pending_ = false;
  if (!transport_.is_open()) return;
  in_batch_ = true;
  input_exhausted_ = RunBatch();
  in_batch_ = false;
  for (const sessions::Task& task : std::exchange(tasks_after_batch_, {})) task(session_);

  session_.active_ms = services_.clock.SteadyMillis();
  session_.input_bytes = input_.size();
  session_.input_room_bytes = input_.capacity() - input_.size();
  if (session_.reply.buffer().overflowed()) Flush();
  serve_pending_ = true;
  outbox_.Add(shared_from_this());
}

bool Connection::SendReplies() {
  // The session gets no task once this object has gone.
  const auto go_on = [this] {
    if (SendReplies()) CarryOn();
  };
  if (!session_.unconfirmed.empty() && !dispatcher_.ConfirmWrites(session_, go_on)) return false;
  transport_.is_open() && OverInputLimit() ? RefuseInput() : Flush();
  return true;
}

void Connection::CarryOn() {
  serve_pending_ = false;
  if (session_.state != State::kReady || !transport_.is_open()) return;
  input_exhausted_ ? Read() : Yield();
}

// True if it stopped for lack of a whole request.
bool Connection::RunBatch() {
  dispatcher_.BeginBatch();
  const std::int64_t started_ns = dispatcher_.now_ns();
  const resp::Buffer& output = session_.reply.buffer();
  LimitOutput(OutputLimitInBatch(session_, dispatcher_.settings().client_output_buffer_limit));
  const std::size_t reply_limit = output.size() + kBatchReplyBytes;
  // Only the wall clock is read during a batch. A step of it, either way, just ends the batch
  // early.
  const auto must_stop = [&] {
    return session_.state != State::kReady || session_.killed.load(std::memory_order_relaxed) ||
           std::abs(dispatcher_.now_ns() - started_ns) > kBatchNanos ||
           output.size() > reply_limit || output.overflowed();
  };

  while (!input_.empty()) {
    if (must_stop()) return false;
    // A plain request is within every limit but those before AUTH.
    const bool may_read_ahead = session_.authenticated && parser_.is_between_requests();
    const std::span<dispatch::Resolved> ahead =
        dispatcher_.ReadAhead(session_, may_read_ahead ? input_.view() : "");
    for (dispatch::Resolved& next : ahead) {
      if (!dispatcher_.Execute(session_, next)) return false;
      input_.Consume(next.wire_bytes);
      if (must_stop() || !session_.authenticated) break;
    }
    if (ahead.empty() && !ParseAndRunOne()) break;
  }
  return true;
}

// False if the request is incomplete, or has ended the connection with an error.
bool Connection::ParseAndRunOne() {
  const config::Settings& settings = dispatcher_.settings();
  const Outcome outcome = parser_.Parse(
      input_.view(), {settings.proto_max_bulk_len, session_.authenticated,
                      settings.client_query_buffer_limit / resp::kArgumentOverheadBytes});
  if (outcome == Outcome::kIncomplete) return false;
  if (outcome == Outcome::kError) {
    session_.reply.Error("ERR Protocol error: " + parser_.error());
    session_.state = State::kClosing;
    return false;
  }
  // A request that a pause holds back stays in the input.
  if (parser_.arguments().empty() || dispatcher_.Execute(session_, parser_.arguments())) {
    input_.Consume(parser_.request_bytes());
  }
  return true;
}

void Connection::Yield() {
  serve_pending_ = true;
  asio::post(transport_.executor(), [self = shared_from_this()] { self->Serve(); });
}

// After the tasks that are already queued, so that a burst of messages is one write.
void Connection::FlushSoon() {
  if (std::exchange(flush_pending_, true)) return;
  asio::post(transport_.executor(), [self = shared_from_this()] {
    self->flush_pending_ = false;
    self->Flush();
  });
}

void Connection::Flush() {
  if (in_batch_ || !transport_.is_open()) return;
  if (session_.killed) return Close();
  sessions::Publish(session_);
  const bool held = !session_.unconfirmed.empty();
  if (!write_pending_ && !held && !session_.reply.buffer().overflowed()) {
    if (session_.is_replica()) session_.reply.buffer().set_limit(0);
    const bool has_more = session_.is_replica() && session_.replica->Refill(session_);
    Write();
    if (has_more && !write_pending_) FlushSoon();
  }
  const bool finished = session_.state == State::kClosing && !write_pending_ && !held;
  OverOutputLimit() || finished ? Close() : AccountForMemory();
}

// Asio is told only to wait for room, never given the buffer, so replies can be added meanwhile.
void Connection::Write() {
  resp::Buffer& output = session_.reply.buffer();
  if (output.empty()) return;
  std::error_code error;
  const std::size_t written = transport_.Write(output.view(), error);
  dispatcher_.counters().output_bytes.Add(written);
  // Replies to a client that has gone are dropped, but the requests that it sent still run.
  output.Consume(error && error != asio::error::would_block ? output.size() : written);
  output.Trim();
  if (output.empty()) return;

  write_pending_ = true;
  transport_.AwaitRoom([self = shared_from_this()](std::error_code) {
    self->write_pending_ = false;
    self->session_.active_ms = self->services_.clock.SteadyMillis();
    self->Flush();
  });
}

// Whole requests that wait for their turn do not count: they are at most one read.
bool Connection::OverInputLimit() {
  const std::size_t unfinished = input_exhausted_ ? input_.size() + parser_.overhead_bytes() : 0;
  return unfinished + session_.held_bytes() > dispatcher_.settings().client_query_buffer_limit;
}

// It does not wait for the client to read, which would keep all that memory.
void Connection::RefuseInput() {
  spdlog::warn("Closing client {}: it is over client-query-buffer-limit", session_.peer.address);
  ++dispatcher_.statistics().input_limit_disconnections;
  session_.reply.Error(
      "ERR This client's request, queued commands, watched keys and subscriptions are over "
      "client-query-buffer-limit");
  Flush();
  if (transport_.is_open()) Close();
}

// Clients are weighed only between batches, so no one reply may outgrow what all of them may hold.
void Connection::LimitOutput(std::size_t own_limit_bytes) {
  const std::size_t shared_bytes = session_.is_evictable() ? services_.clients.memory_limit() : 0;
  overflow_evicts_ = shared_bytes != 0 && (own_limit_bytes == 0 || shared_bytes < own_limit_bytes);
  session_.reply.buffer().set_limit(overflow_evicts_ ? shared_bytes : own_limit_bytes);
}

bool Connection::OverOutputLimit() {
  const config::OutputLimit& limit =
      OutputLimitOf(session_, dispatcher_.settings().client_output_buffer_limit);
  const std::size_t unsent = session_.reply.buffer().size();
  bool over =
      session_.reply.buffer().overflowed() || (limit.hard_bytes > 0 && unsent >= limit.hard_bytes);
  if (limit.soft_bytes > 0 && unsent >= limit.soft_bytes) {
    const std::int64_t now_ms = services_.clock.SteadyMillis();
    if (!over_soft_limit_since_ms_) over_soft_limit_since_ms_ = now_ms;
    over |= (now_ms - *over_soft_limit_since_ms_) / 1000 >= limit.soft_seconds;
  } else {
    over_soft_limit_since_ms_.reset();
  }
  if (!over) return false;
  if (session_.reply.buffer().overflowed() && overflow_evicts_) {
    services_.clients.NoteEviction(session_.peer);
  } else {
    spdlog::warn("Closing client {}: it is over client-output-buffer-limit", session_.peer.address);
    ++dispatcher_.statistics().output_limit_disconnections;
  }
  return true;
}

// Empty buffers never count towards eviction, since a client can do nothing about them. The large
// ones have an allowance of their own, past which they are freed.
void Connection::AccountForMemory() {
  resp::Buffer& output = session_.reply.buffer();
  if (SpareBytes(output) > 0 && services_.clients.HasTooMuchSpareMemory()) output = {};
  spare_memory_.Set(SpareBytes(input_) + SpareBytes(output));

  const std::size_t label_bytes =
      session_.name.size() + session_.library_name.size() + session_.library_version.size();
  const std::size_t state_bytes =
      sizeof(*this) + parser_.overhead_bytes() + session_.held_bytes() + label_bytes;
  session_.memory->Set(state_bytes + input_.capacity() + output.capacity());
  services_.clients.Charge(session_, state_bytes + BytesInUse(input_) + BytesInUse(output));
}

void Connection::Close() {
  dispatcher_.Close(session_);
  on_closed_();
  transport_.Close();
}

}  // namespace footfall::net
