#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "data/changes/stream.h"
#include "formats/resp/writer.h"

namespace footfall::changes {

// One thread's changes under the shard locks that it holds, gathered into one record.
class Journal {
 public:
  explicit Journal(Stream& stream) : stream_(stream) {}

  // It does not become true while any shard lock is held, so a record never lacks its start.
  bool enabled() const { return stream_.enabled(); }

  bool empty() const { return command_count_ == 0; }

  void Add(int database, std::span<const std::string_view> command) {
    if (enabled()) Begin(database).Strings(command);
  }
  void AddRemoval(int database, std::string_view key) { Add(database, {{"DEL", key}}); }
  // For the caller to write one command to.
  resp::Writer& Begin(int database);

  // For the replicas alone, after the record. With `at_once` it needs no lock, and no Commit.
  void Announce(std::span<const std::string_view> command, bool at_once);

  // Call it before releasing the locks.
  void Commit() {
    if (command_count_ > 0) AppendToStream();
    if (!announcements_.buffer().empty()) SendAnnouncements();
  }

 private:
  void AppendToStream();
  void SendAnnouncements();

  Stream& stream_;
  resp::Writer commands_;
  resp::Writer announcements_;
  std::size_t command_count_ = 0;
  int first_database_ = 0;
  int last_database_ = 0;
};

}  // namespace footfall::changes
