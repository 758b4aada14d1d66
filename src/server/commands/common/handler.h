// What every handler is written with: its Call, and the fields and flags of its row.
#pragma once

#include "server/dispatch/call.h"
#include "server/dispatch/command.h"

namespace footfall::commands {

// A row names a dozen of the dispatcher's flags and types, and would not fit with their prefix.
using namespace dispatch;  // NOLINT(google-build-using-namespace)

}  // namespace footfall::commands
