#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "data/changes/stream.h"
#include "formats/resp/writer.h"
#include "sketch/hll/register.h"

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
  // A PFADD of stand-in elements, so that no visitor's id reaches the disk. The registers must be
  // in the order in which they rose, as that decides when a sketch turns dense.
  void AddRaised(int database, std::string_view key, std::span<const hll::Register> raised);

  // For the replicas alone, after the record. With `at_once` it needs no lock, and no Commit.
  void Announce(std::span<const std::string_view> command, bool at_once);

  // Call it before releasing the locks.
  void Commit() {
    if (command_count_ > 0) AppendToStream();
    if (!announcements_.buffer().empty()) SendAnnouncements();
  }

 private:
  // For one command to be written to.
  resp::Writer& Begin(int database);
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
