#include "server/acl/log.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace footfall::acl {
namespace {

// A repeat is one of the latest few entries, within a minute, as in Redis.
constexpr std::ptrdiff_t kEntriesToSearch = 10;
constexpr std::int64_t kRepeatWindowMs = 60'000;

bool IsRepeat(const Log::Entry& entry, const Denial& denial, std::int64_t now_ms) {
  const Denial& earlier = entry.denial;
  return earlier.reason == denial.reason && earlier.context == denial.context &&
         earlier.object == denial.object && earlier.username == denial.username &&
         std::abs(now_ms - entry.updated_ms) <= kRepeatWindowMs;
}

}  // namespace

void Log::Add(Denial denial, std::int64_t now_ms, std::size_t max_entries) {
  for (std::string* text : {&denial.object, &denial.username, &denial.client_info}) {
    text->resize(std::min(text->size(), kMaxTextBytes));
    text->shrink_to_fit();
  }

  const std::lock_guard lock(mutex_);
  ++totals_[static_cast<std::size_t>(denial.reason)];
  const auto end = entries_.begin() + std::min(std::ssize(entries_), kEntriesToSearch);
  const auto repeat = std::find_if(
      entries_.begin(), end, [&](const Entry& entry) { return IsRepeat(entry, denial, now_ms); });
  if (repeat == end) {
    entries_.push_front({.id = next_id_++, .created_ms = now_ms});
  } else {
    std::rotate(entries_.begin(), repeat, repeat + 1);
  }
  Entry& entry = entries_.front();
  entry.denial = std::move(denial);
  entry.updated_ms = now_ms;
  ++entry.count;
  while (entries_.size() > max_entries) entries_.pop_back();
}

std::vector<Log::Entry> Log::Latest(std::size_t count) const {
  const std::lock_guard lock(mutex_);
  const auto taken = static_cast<std::ptrdiff_t>(std::min(count, entries_.size()));
  return {entries_.begin(), entries_.begin() + taken};
}

void Log::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

std::uint64_t Log::Total(Denial::Reason reason) const {
  const std::lock_guard lock(mutex_);
  return totals_[static_cast<std::size_t>(reason)];
}

}  // namespace footfall::acl
