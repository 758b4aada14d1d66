#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/dispatch/services.h"
#include "server/remote/peers.h"

namespace footfall::relay {

// Sends what is published here to every other node of the cluster, with PEER PUBLISH. It keeps one
// copy of the messages that some node has yet to confirm, and each node has one batch under way at
// a time, which keeps them in order.
//
// Thread-safe. Its mutex comes after the shard locks, and before the topology's.
class Outbox {
 public:
  // Beyond this the oldest messages are dropped, but never the only one.
  static constexpr std::size_t kMostBytes = std::size_t{32} << 20;

  explicit Outbox(const dispatch::Services& services) : services_(services) {}

  // A primary leaves out its own group, which has the message from the replication stream.
  void Send(std::string_view channel, std::string_view payload);
  // Tries again where that is due. Call it several times a second.
  void Tick();

 private:
  using Number = std::int64_t;

  struct Publication {
    std::size_t bytes() const { return sizeof(Publication) + channel.size() + payload.size(); }

    std::string channel;
    std::string payload;
    bool is_in_stream;
  };
  struct Recipient {
    config::Address address;
    bool is_in_own_group = false;
    Number next = 0;  // The first that it has not confirmed.
    bool is_busy = false;
    bool takes_no_part = false;
    bool has_missed = false;  // Since it last confirmed any.
    int refusals = 0;
    std::int64_t resume_ms = 0;
  };
  struct Batch {
    config::Address address;
    Number end;
    std::vector<std::string> command;
  };

  // It releases the lock.
  void SendWhatIsDue(std::unique_lock<std::mutex>& lock);
  void OnAnswer(const config::Address& address, Number batch_end,
                const remote::Peers::Answer& answer);

  // These need the mutex.
  Number end() const { return first_ + static_cast<Number>(messages_.size()); }
  void FollowLayout();
  void DropOld();
  void Skip(Recipient& recipient, Number next, std::string_view why);
  // Its command is empty if nothing is left for that node.
  Batch NextBatch(const Recipient& recipient) const;

  const dispatch::Services& services_;
  std::mutex mutex_;
  std::deque<Publication> messages_;
  Number first_ = 1;
  std::size_t bytes_ = 0;
  std::map<std::string, Recipient> recipients_;  // By address.
  std::uint64_t layout_version_ = 0;
};

}  // namespace footfall::relay
