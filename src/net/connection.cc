#include "net/connection.h"

#include <algorithm>
#include <utility>

#include <asio/post.hpp>
#include <spdlog/spdlog.h>

namespace footfall::net {
namespace {

using State = commands::Session::State;
using Outcome = resp::RequestParser::Outcome;

// Reads start small, and grow for a client that fills them.
constexpr std::size_t kFirstReadBytes = std::size_t{4} << 10;
constexpr std::size_t kLargestReadBytes = std::size_t{64} << 10;

// A batch that reaches either limit lets the thread's other clients have a turn.
constexpr std::int64_t kBatchMicros = 1000;
constexpr std::size_t kBatchReplyBytes = std::size_t{128} << 10;

}  // namespace

Connection::Connection(Socket socket, commands::Session session, const Environment& environment)
    : socket_(std::move(socket)),
      session_(std::move(session)),
      environment_(environment),
      parser_(environment.settings.proto_max_bulk_len),
      read_size_(kFirstReadBytes) {}

void Connection::Run(const commands::Session::Task& task) {
  task(session_);
  serve_pending_ ? Flush() : Serve();
}

void Connection::Read() {
  input_.Trim();
  const std::span<char> room = input_.Room(read_size_);
  serve_pending_ = true;
  socket_.async_read_some(asio::buffer(room.data(), room.size()),
                          [self = shared_from_this()](std::error_code error, std::size_t bytes) {
                            self->OnRead(error, bytes);
                          });
}

void Connection::OnRead(std::error_code error, std::size_t bytes) {
  environment_.counters.input_bytes.Add(bytes);
  input_.Commit(bytes);
  if (bytes >= read_size_) read_size_ = std::min(2 * read_size_, kLargestReadBytes);

  // A client that has only finished sending still gets its replies.
  if (error) session_.state = State::kClosing;
  Serve();
}

void Connection::Serve() {
  serve_pending_ = false;
  if (!socket_.is_open()) return;
  const bool input_exhausted = RunBatch();
  Flush();
  if (session_.state != State::kReady || !socket_.is_open()) return;
  if (!input_exhausted) return Yield();

  if (input_.size() > environment_.settings.client_query_buffer_limit) {
    spdlog::warn("Closing client {}: its request is over client-query-buffer-limit", session_.id);
    return Close();
  }
  Read();
}

// True if it stopped for lack of a whole request.
bool Connection::RunBatch() {
  commands::Dispatcher& dispatcher = environment_.dispatcher;
  dispatcher.BeginBatch();
  const std::size_t reply_limit = session_.reply.buffer().size() + kBatchReplyBytes;
  while (session_.state == State::kReady && !input_.empty()) {
    if (dispatcher.batch_duration_us() > kBatchMicros) return false;
    if (session_.reply.buffer().size() > reply_limit) return false;

    const Outcome outcome = parser_.Parse(input_.view());
    if (outcome == Outcome::kIncomplete) break;
    if (outcome == Outcome::kError) {
      session_.reply.Error("ERR Protocol error: " + parser_.error());
      session_.state = State::kClosing;
      break;
    }
    if (!parser_.arguments().empty()) dispatcher.Execute(session_, parser_.arguments());
    input_.Consume(parser_.request_bytes());
  }
  return true;
}

void Connection::Yield() {
  serve_pending_ = true;
  asio::post(socket_.get_executor(), [self = shared_from_this()] { self->Serve(); });
}

// Asio is told only to wait for room, never given the buffer, so replies can be added meanwhile.
void Connection::Flush() {
  if (write_pending_) return;
  resp::Buffer& output = session_.reply.buffer();
  if (!output.empty()) {
    std::error_code error;
    const std::size_t written = socket_.write_some(asio::buffer(output.view()), error);
    environment_.counters.output_bytes.Add(written);
    // Replies to a client that has gone are dropped, but the requests that it sent still run.
    output.Consume(error && error != asio::error::would_block ? output.size() : written);
    output.Trim();
  }
  if (output.empty()) {
    if (session_.state == State::kClosing) Close();
    return;
  }
  write_pending_ = true;
  socket_.async_wait(Socket::wait_write, [self = shared_from_this()](std::error_code) {
    self->write_pending_ = false;
    self->Flush();
  });
}

void Connection::Close() {
  if (!socket_.is_open()) return;
  environment_.on_closed(*this);
  std::error_code ignored;
  socket_.close(ignored);
}

}  // namespace footfall::net
