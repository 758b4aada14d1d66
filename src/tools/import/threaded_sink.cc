#include "tools/import/threaded_sink.h"

#include <algorithm>
#include <utility>

#include "base/short_text.h"

namespace footfall::importer {

std::string_view ThreadedSink::Chunk::Keep(std::string_view text) {
  char* start = bytes.data() + std::exchange(used_bytes, used_bytes + text.size());
  CopyShort(text, start);
  return {start, text.size()};
}

[[gnu::flatten]] absl::Status ThreadedSink::Add(const Entry& entry) {
  constexpr std::size_t kChunkBytes = std::size_t{512} << 10;
  constexpr std::size_t kChunkLabels = kChunkBytes / 32;
  std::size_t size = entry.text.size() + entry.visitor.size();
  for (const std::string_view word : entry.labels) size += word.size();
  Chunk& chunk = filling_;
  if (chunk.used_bytes + size > chunk.bytes.size() ||
      chunk.labels.size() + entry.labels.size() > chunk.labels.capacity()) {
    FOOTFALL_RETURN_IF_ERROR(HandOver());
    chunk.bytes.resize(std::max(size, kChunkBytes));
    chunk.labels.reserve(kChunkLabels);
  }
  Entry& copy = chunk.entries.emplace_back(entry);
  copy.text = chunk.Keep(entry.text);
  copy.visitor = chunk.Keep(entry.visitor);
  for (const std::string_view word : entry.labels) chunk.labels.push_back(chunk.Keep(word));
  copy.labels = std::span(chunk.labels).last(entry.labels.size());
  return absl::OkStatus();
}

absl::Status ThreadedSink::Finish() {
  FOOTFALL_RETURN_IF_ERROR(HandOver());
  return Wait();
}

[[gnu::noinline]] absl::Status ThreadedSink::HandOver() {
  if (filling_.entries.empty()) return absl::OkStatus();
  FOOTFALL_RETURN_IF_ERROR(Wait());
  std::swap(filling_, handed_);
  filling_.entries.clear();
  filling_.labels.clear();
  filling_.used_bytes = 0;
  work_ = std::async(std::launch::async, [this] {
    for (const Entry& entry : handed_.entries) {
      if (const absl::Status status = sink_.Add(entry); !status.ok()) return Unshared(status);
    }
    return absl::OkStatus();
  });
  return absl::OkStatus();
}

}  // namespace footfall::importer
