#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "commands/command.h"
#include "commands/services.h"
#include "commands/session.h"
#include "hll/register.h"
#include "keyspace/database.h"
#include "resp/request_parser.h"

namespace footfall::commands {

// A command with the work that could be done before locking.
struct Request {
  const Command& command;
  resp::Arguments args;
  std::span<const keyspace::Key> keys;
  std::span<const hll::Register> elements;
};

// All that a handler sees. The arity has been checked, the locks are held, and time stands still.
class Call {
 public:
  Call(const Request& request, Session& session, const Services& services, ThreadCounters& counters,
       std::int64_t now_us)
      : request_(request),
        session_(session),
        services_(services),
        counters_(counters),
        now_us_(now_us) {}

  const Command& command() const { return request_.command; }
  // The command's name is argument 0.
  resp::Arguments args() const { return request_.args; }
  std::string_view arg(std::size_t index) const { return request_.args[index]; }
  // In the order of their arguments.
  std::span<const keyspace::Key> keys() const { return request_.keys; }
  // See kHashesElements.
  std::span<const hll::Register> elements() const { return request_.elements; }

  resp::Writer& reply() { return session_.reply; }
  Session& session() { return session_; }
  const Services& services() const { return services_; }
  const config::Settings& settings() const { return services_.settings; }
  std::int64_t now_us() const { return now_us_; }
  std::int64_t now_ms() const { return now_us_ / 1000; }

  keyspace::Database database(int index) { return {services_.keyspace, index, now_ms()}; }
  keyspace::Database database() { return database(session_.database); }

  // Looks one of keys() up in the client's database.
  keyspace::KeyHandle Open(const keyspace::Key& key) {
    keyspace::KeyHandle handle = database().Open(key);
    if (command().Is(kReadOnly)) (handle.exists() ? counters_.hits : counters_.misses).Add();
    return handle;
  }
  keyspace::KeyHandle OpenFirstKey() { return Open(keys().front()); }

  // Replies with the key's string, or with null if it is missing.
  void ReplyWithValue(const keyspace::KeyHandle& key) {
    if (!key.exists()) return reply().Null();
    key.value().CopyTo(reply().BulkToFill(key.value().size()));
  }

 private:
  const Request& request_;
  Session& session_;
  const Services& services_;
  ThreadCounters& counters_;
  std::int64_t now_us_;
};

}  // namespace footfall::commands
