#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <vector>

#include "base/status.h"
#include "durability/model.h"
#include "durability/shared_keys.h"
#include "integration/harness/client.h"

namespace footfall::test {

// One of the crash test's writers. Its own keys start with its letter and a colon. They are in
// databases 0 and 1, and in two that it has to itself, so that it may swap and flush them.
class CrashClient {
 public:
  static constexpr int kFirstOwnDatabase = 3;

  explicit CrashClient(int index) : index_(index) {}

  // Pipelines random writes until the server dies, and counts those that are acknowledged.
  void WriteUntilClosed(Client connection, std::uint64_t seed, std::atomic<std::int64_t>& count);

  // Checks that its keys are as after all of its acknowledged operations and the first few of the
  // others, takes them out of `contents`, and goes on from there. `contents` must come from
  // WithDenseSketches.
  absl::Status Recover(Contents& contents);

  // Adds the rows of its series, as the keys that stand for them in the model.
  void AddRowsAsKeys(Client& connection, Contents& contents) const;

  char letter() const { return static_cast<char>('a' + index_); }
  // Since the start of the last WriteUntilClosed.
  const SharedHistory& history() const { return history_; }

 private:
  // Commands that must survive together or not at all.
  struct Operation {
    enum class Kind { kPrivate, kTransfer, kSharedVisit };

    Kind kind;
    std::vector<Words> requests;
    std::vector<Words> effects;  // As the model knows them.
  };

  Operation NextOperation();
  Operation NextVisit();
  Operation NextTransaction();
  std::vector<Words> NextWrite();
  Words NextSketchWrite();
  Words NextTextWrite();
  std::string NextKey(std::string_view kind);
  std::string NextDatabase();
  std::string NextDeadline();
  std::string OwnDatabase(int which) const;
  std::string series() const { return letter() + std::string(":site"); }
  int Below(int limit) { return static_cast<int>(random_() % static_cast<std::uint64_t>(limit)); }

  void AwaitOldest(Client& connection);
  void ApplyOldest();

  int index_;
  std::mt19937_64 random_;
  int shared_visit_count_ = 0;
  Model model_;  // Without what is in `unacknowledged_`.
  std::deque<Operation> unacknowledged_;
  SharedHistory history_;
};

}  // namespace footfall::test
