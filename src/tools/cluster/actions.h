// What `footfall cluster` does. The nodes carry each change through by themselves, so an action can
// be cut short at any moment, and run again.
#pragma once

#include <csignal>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "base/status.h"
#include "tools/cluster/survey.h"

namespace footfall::cluster_tool {

struct Options {
  std::string group;
  std::vector<std::string> nodes;  // The first is the primary of a new group.
  std::optional<cluster::SlotSet> slots;
  bool allow_untagged = false;
  const volatile std::sig_atomic_t* is_interrupted = nullptr;
};

using Action = absl::Status(Nodes& nodes, const Options& options, std::ostream& out);

// In show.cc. It fails if anything is wrong.
Action Show;

// In members.cc.
Action Create;
Action SetNodes;
Action Remove;

// In slots.cc.
Action MoveSlots;
Action Cancel;
Action Claim;
Action Purge;

}  // namespace footfall::cluster_tool
