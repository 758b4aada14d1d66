// The keys that all of the crash test's clients change, in database 0.
//
// A *transfer* is a transaction or script. It moves an amount between two shared counters, appends
// the client's letter to two shared journals, and notes both in keys of the client's own. Whichever
// transfers survive a crash, those six keys must agree.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/status.h"
#include "durability/contents.h"
#include "footfall/sketch.h"
#include "support/reply.h"

namespace footfall::test {

inline constexpr const char* kSharedPrefix = "shared:";
inline constexpr const char* kSharedSketch = "shared:uv";

// The last command of a transfer answers with the journals' length, and so does either script.
std::vector<Words> TransferCommands(char client, int amount);
// One script takes its keys from KEYS. The other makes them up, and so must lock every shard.
Words TransferByScript(char client, int amount, bool declares_keys);
void LoadTransferScripts(Client& client);

// What clients have learnt about the shared keys.
struct SharedHistory {
  void Merge(const SharedHistory& other);

  // Each acknowledged transfer's client, by the length that it gave the journals.
  std::map<std::size_t, char> transfers;
  Sketch acknowledged_visitors;
  Sketch sent_visitors;
};

// `contents` must come from WithDenseSketches. `clients` has a letter for each.
absl::Status CheckSharedKeys(const Contents& contents, const std::string& clients,
                             const SharedHistory& history);

}  // namespace footfall::test
