#include "server/dispatch/slow_log.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace footfall::dispatch {

std::vector<std::string> SlowLog::Abridge(resp::Arguments words) {
  constexpr std::size_t kMaxWords = 32;
  constexpr std::size_t kMaxWordBytes = 128;
  const std::size_t shown = words.size() > kMaxWords ? kMaxWords - 1 : words.size();
  std::vector<std::string> abridged;
  for (const std::string_view word : words.first(shown)) {
    std::string& kept = abridged.emplace_back(word.substr(0, kMaxWordBytes));
    if (word.size() > kMaxWordBytes) {
      kept += fmt::format("... ({} more bytes)", word.size() - kMaxWordBytes);
    }
  }
  if (shown < words.size()) {
    abridged.push_back(fmt::format("... ({} more arguments)", words.size() - shown));
  }
  return abridged;
}

void SlowLog::Add(Entry entry, std::size_t max_entries) {
  const std::lock_guard lock(mutex_);
  entry.id = next_id_++;
  entries_.push_front(std::move(entry));
  while (entries_.size() > max_entries) entries_.pop_back();
}

std::vector<SlowLog::Entry> SlowLog::Latest(std::size_t count) const {
  const std::lock_guard lock(mutex_);
  return {entries_.begin(),
          entries_.begin() + static_cast<std::ptrdiff_t>(std::min(count, entries_.size()))};
}

std::size_t SlowLog::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

void SlowLog::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

}  // namespace footfall::dispatch
