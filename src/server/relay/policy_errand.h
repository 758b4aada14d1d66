#pragma once

#include <functional>

#include "server/dispatch/services.h"
#include "server/relay/courier.h"
#include "server/relay/policy_order.h"

namespace footfall::relay {

// Carries a client's order to the primary of each group, in three rounds: it fetches their
// policies, so that the change builds on the latest; asks whether any must refuse; and has all take
// it. A group that is left out fetches the change later, by its PolicyWatch. It starts again if
// another node changes the same glob meanwhile.
//
// It needs the courier's thread, but returns at once.
void StartErrand(const dispatch::Services& services, Courier& courier, PolicyOrder order,
                 std::function<void(Outcome)> done);

}  // namespace footfall::relay
