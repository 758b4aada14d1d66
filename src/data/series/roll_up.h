// Days roll up as they expire: a day's sketch is merged into the week, month and all-time keys that
// its policy still keeps, and its views are added to theirs, in the step that removes it.
#pragma once

#include <memory>

#include "data/keyspace/expiry_hook.h"
#include "data/keyspace/keyspace.h"
#include "data/series/series.h"

namespace footfall::series {

// Null if no policy has roll-ups.
std::unique_ptr<keyspace::ExpiryHook> MakeRollUp(keyspace::Keyspace& keyspace, Policies policies);

}  // namespace footfall::series
