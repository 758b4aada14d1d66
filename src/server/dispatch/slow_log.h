#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "formats/resp/request_parser.h"

namespace footfall::dispatch {

// The latest commands that took too long. Thread-safe.
class SlowLog {
 public:
  struct Entry {
    std::int64_t id = 0;
    std::int64_t unix_seconds;
    std::int64_t duration_us;
    std::vector<std::string> words;
    std::string client_address;
    std::string client_name;
  };

  // The first 32 words and 128 bytes of each, with a note of what was left out.
  static std::vector<std::string> Abridge(resp::Arguments words);

  // Gives the entry its id.
  void Add(Entry entry, std::size_t max_entries);
  // The newest first.
  std::vector<Entry> Latest(std::size_t count) const;
  std::size_t size() const;
  void Clear();

 private:
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::int64_t next_id_ = 0;
};

}  // namespace footfall::dispatch
