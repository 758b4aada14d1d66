#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

namespace footfall::acl {

struct Denial {
  enum class Reason { kAuth, kCommand, kKey, kChannel };

  Reason reason = Reason::kAuth;
  std::string context;  // "toplevel", "multi" or "lua".
  std::string object;   // The command, key or channel.
  std::string username;
  std::string client_info;
};

// The latest denials, for ACL LOG. Thread-safe.
class Log {
 public:
  struct Entry {
    Denial denial;  // The latest of the group.
    std::int64_t id = 0;
    std::int64_t count = 0;
    std::int64_t created_ms = 0;
    std::int64_t updated_ms = 0;
  };

  // Clients choose the texts, even before they log in, so longer ones are cut.
  static constexpr std::size_t kMaxTextBytes = 1024;

  // A repeat of a recent denial joins its entry, so that one noisy client does not empty the log.
  void Add(Denial denial, std::int64_t now_ms, std::size_t max_entries);

  // Newest first.
  std::vector<Entry> Latest(std::size_t count) const;
  void Clear();

  // Since the start, whatever has left the log.
  std::uint64_t Total(Denial::Reason reason) const;

 private:
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;  // Newest first.
  std::int64_t next_id_ = 0;
  std::array<std::uint64_t, 4> totals_{};  // By reason.
};

}  // namespace footfall::acl
