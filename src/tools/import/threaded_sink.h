#pragma once

#include <cstddef>
#include <future>
#include <string_view>
#include <vector>

#include "tools/logs/entry.h"

namespace footfall::importer {

// Hands entries to another sink on a second thread, some thousands at a time, so that counting them
// overlaps with reading the next. A failure of that sink shows in a later call.
class ThreadedSink final : public EntrySink {
 public:
  explicit ThreadedSink(EntrySink& sink) : sink_(sink) {}

  absl::Status Add(const Entry& entry) override;
  // Returns once the other sink has had every entry.
  absl::Status Finish();

 private:
  // Its entries refer to its bytes and labels, which therefore do not move while it has any.
  struct Chunk {
    std::string_view Keep(std::string_view text);

    std::vector<Entry> entries;
    std::vector<std::string_view> labels;
    std::vector<char> bytes;
    std::size_t used_bytes = 0;
  };

  absl::Status HandOver();
  absl::Status Wait() { return work_.valid() ? work_.get() : absl::OkStatus(); }

  EntrySink& sink_;
  Chunk filling_;
  Chunk handed_;
  std::future<absl::Status> work_;  // Last, so that it ends before the chunk that it reads.
};

}  // namespace footfall::importer
