#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "data/keyspace/database.h"
#include "server/dispatch/command.h"
#include "server/dispatch/request.h"
#include "server/dispatch/worker.h"
#include "server/sessions/session.h"

namespace footfall::gathering {
class Gathering;
}  // namespace footfall::gathering

namespace footfall::dispatch {

using sessions::Session;

enum class Origin { kClient, kTransaction, kScript };

// All that a handler sees. The request has been checked, the locks are held, and time stands still.
class Call {
 public:
  // A client's own request, at the worker's time.
  Call(Request& request, Session& session, Worker& worker)
      : request_(request),
        session_(session),
        reply_(session.reply),
        worker_(worker),
        now_ns_(worker.now_ns),
        now_ms_(worker.now_ms),
        held_shards_(request.shards) {}

  // A step of a LongRead, at the time when that began.
  Call(Request& request, Session& session, Worker& worker, resp::Writer& reply, std::int64_t now_ns,
       gathering::Gathering* gathering)
      : request_(request),
        session_(session),
        reply_(reply),
        worker_(worker),
        now_ns_(now_ns),
        now_ms_(now_ns / 1'000'000),
        held_shards_(request.shards),
        gathering_(gathering) {}

  // A part of `outer`'s transaction or script, under the same locks and at the same time.
  Call(Request& request, const Call& outer, Origin origin, resp::Writer& reply)
      : request_(request),
        session_(outer.session_),
        reply_(reply),
        worker_(outer.worker_),
        now_ns_(outer.now_ns_),
        now_ms_(outer.now_ms_),
        held_shards_(outer.held_shards_),
        origin_(origin) {}

  const Request& request() const { return request_; }
  const Command& command() const { return request_.command; }
  // The command's name is argument 0.
  resp::Arguments args() const { return request_.args; }
  std::string_view arg(std::size_t index) const { return request_.args[index]; }
  std::span<const keyspace::Key> keys() const { return request_.keys; }
  // The handler may overwrite them.
  std::span<hll::Register> elements() { return request_.elements; }
  Origin origin() const { return origin_; }

  resp::Writer& reply() { return reply_; }
  Session& session() const { return session_; }
  Worker& worker() const { return worker_; }
  const Services& services() const { return worker_.services; }
  // Not to be kept across a nested call.
  const config::Settings& settings() const { return *worker_.settings; }
  // Good until the next call.
  const series::PolicyList& policies() const { return worker_.policies.Current(); }
  const cluster::Layout& layout() const { return worker_.layout.Current(); }

  std::int64_t now_us() const { return now_ns_ / 1000; }
  std::int64_t now_ms() const { return now_ms_; }
  keyspace::ShardSet held_shards() const { return held_shards_; }
  // Null unless this is a read that may ask other nodes of a cluster.
  gathering::Gathering* gathering() const { return gathering_; }

  // A replay must take whatever the setting once allowed.
  std::size_t max_string_bytes() const {
    return worker_.replaying() ? config::kLargestBulkBytes : settings().proto_max_bulk_len;
  }

  // See kSecret.
  void RevealArguments() { arguments_revealed_ = true; }
  bool hides_arguments() const { return command().Is(kSecret) && !arguments_revealed_; }

  // Says that an error in the reply is a nested command's, which has been counted.
  void MarkErrorAsPassedOn() { error_passed_on_ = true; }
  bool error_passed_on() const { return error_passed_on_; }

  // Says that the command did nothing because the key that it moves or copies is missing. A replay
  // needs to know: that key may have been of a type that was left out.
  void MarkSourceAsMissing() { source_missing_ = true; }
  bool source_missing() const { return source_missing_; }

  keyspace::Context context() const {
    return {now_ms(), worker_.replaying() ? 0 : now_ms(), &worker_.journal, worker_.author};
  }
  keyspace::Database database(int index) { return {services().keyspace, index, context()}; }
  keyspace::Database database() { return database(session_.database); }

  // Looks one of keys() up in the client's database.
  keyspace::KeyHandle Open(const keyspace::Key& key) {
    keyspace::KeyHandle handle = database().Open(key);
    worker_.hints.Note(key, handle);
    if (handle.exists() && !command().Is(kNoTouch)) handle.RecordAccess();
    if (command().Is(kReadOnly)) {
      (handle.exists() ? worker_.counters.hits : worker_.counters.misses).Add();
    }
    return handle;
  }
  keyspace::KeyHandle OpenFirstKey() { return Open(keys().front()); }

  // Replies with the key's string, or with null if it is missing.
  void ReplyWithValue(const keyspace::KeyHandle& key) {
    if (reply().buffer().overflowed()) return;  // Or an MGET would copy on for nothing.
    if (!key.exists()) return reply().Null();
    key.value().CopyTo(reply().BulkToFill(key.value().size()));
  }

  // A handler that changes data logs commands that would do the same at any later time: its own
  // words if they would, or else one of effects.h.
  bool logs() const { return worker_.journal.enabled(); }
  void Log(std::initializer_list<std::string_view> words) {
    worker_.journal.Add(session_.database, words);
  }
  void LogRemoval(std::string_view key) { database().LogRemoval(key); }
  void LogAsSent() { worker_.journal.Add(session_.database, args()); }

 private:
  Request& request_;
  Session& session_;
  resp::Writer& reply_;
  Worker& worker_;
  std::int64_t now_ns_;
  std::int64_t now_ms_;
  keyspace::ShardSet held_shards_;
  gathering::Gathering* gathering_ = nullptr;
  Origin origin_ = Origin::kClient;
  bool arguments_revealed_ = false;
  bool error_passed_on_ = false;
  bool source_missing_ = false;
};

}  // namespace footfall::dispatch
