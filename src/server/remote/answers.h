// What another node's answer says about that node.
#pragma once

#include <cstdint>
#include <string>

#include "server/remote/peers.h"

namespace footfall::remote {

// How long a node that takes no part is left alone.
inline constexpr std::int64_t kLeaveAloneMs = 10'000;

// The error reply, or why there was none. Empty for any other reply.
std::string FailureOf(const Peers::Answer& answer);

// Whether the node is up, but does not know PEER or does not let this one use it. The groups then
// go on as if each were alone.
bool TakesNoPart(const Peers::Answer& answer);

// `what` is what does not reach it.
void WarnThatItTakesNoPart(const config::Address& node, std::string_view what,
                           const Peers::Answer& answer);

}  // namespace footfall::remote
