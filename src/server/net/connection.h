#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <system_error>
#include <vector>

#include "base/memory_account.h"
#include "formats/resp/buffer.h"
#include "formats/resp/request_parser.h"
#include "server/dispatch/dispatcher.h"
#include "server/net/outbox.h"
#include "server/net/transport.h"
#include "server/sessions/session.h"

namespace footfall::net {

// One client. It reads what has arrived, runs those requests as a batch and writes their replies
// at once. It goes on reading while a write is pending, because some clients send a whole pipeline
// before they read. Only its event loop's thread touches it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Transport transport, sessions::Peer peer, const dispatch::Services& services,
             dispatch::Dispatcher& dispatcher, Outbox& outbox, sessions::Mailbox mailbox,
             std::function<void()> on_closed);

  void Start();
  // Runs a task that was posted to the session, and carries on from the state that it leaves.
  void Run(const sessions::Task& task);
  // Closes it if it has done nothing since that time, and expects nothing.
  void CloseIfIdleSince(std::int64_t steady_ms);

  // For the Outbox. False if the replies have to wait for the log; they then go by themselves.
  bool SendReplies();
  void CarryOn();

 private:
  void Read();
  void OnRead(std::error_code error, std::size_t bytes);
  void Serve();
  bool RunBatch();
  bool ParseAndRunOne();
  void Yield();
  void FlushSoon();
  void Flush();
  void Write();
  bool OverInputLimit();
  void RefuseInput();
  void LimitOutput(std::size_t own_limit_bytes);
  bool OverOutputLimit();
  void AccountForMemory();
  void Close();

  Transport transport_;
  sessions::Session session_;
  const dispatch::Services& services_;
  dispatch::Dispatcher& dispatcher_;
  Outbox& outbox_;
  const std::function<void()> on_closed_;
  resp::Buffer input_;
  resp::RequestParser parser_;
  std::size_t read_size_;
  MemoryAccount::Share spare_memory_;
  std::optional<std::int64_t> over_soft_limit_since_ms_;

  // A read, a yield, the outbox or the log will carry on. Until then `input_` must not move.
  bool serve_pending_ = false;
  bool input_exhausted_ = true;   // The last batch stopped for lack of a whole request.
  bool overflow_evicts_ = false;  // The reply buffer's limit is maxmemory-clients.
  bool flush_pending_ = false;
  bool write_pending_ = false;
  // A busy script runs the event loop from inside a batch. Nothing may disturb that batch.
  bool in_batch_ = false;
  std::vector<sessions::Task> tasks_after_batch_;
};

}  // namespace footfall::net
