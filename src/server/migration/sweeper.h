#pragma once

#include <chrono>
#include <future>
#include <optional>

#include "data/keyspace/table.h"
#include "server/migration/parts.h"

namespace footfall::migration {

// Drops the keys of a transfer, a few at a time: the source's once the target holds them, and the
// target's if the move has failed. It works from the group's record alone, so it goes on after a
// restart or a failover. For one thread.
class Sweeper {
 public:
  explicit Sweeper(const Parts& parts) : parts_(parts) {}

  // Takes the locks. True if it should be called again at once.
  bool Step();

 private:
  // Each shard has two tables, its keys and its reserved keys.
  struct Place {
    int table = 0;
    keyspace::Table::Position position = 0;
  };

  void AskWhetherHeld(const Transfer& given);
  bool DropSome(const Transfer& transfer);
  // Does nothing if the transfer is no longer `from`.
  void Advance(const Transfer& from, std::optional<Transfer::Stage> to) const;

  const Parts& parts_;
  std::optional<Transfer> transfer_;  // That the rest is about, in that term.
  replication::Role::Term term_ = 0;
  Place place_;
  std::future<remote::Peers::Answer> answer_;
  std::chrono::steady_clock::time_point next_question_;
};

}  // namespace footfall::migration
