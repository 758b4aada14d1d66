// The steps that a command takes whether it comes from a client, a transaction or a script.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/dispatch/call.h"

namespace footfall::dispatch {

// Runs the handler, and tells the statistics, SLOWLOG and MONITOR.
void Invoke(Call& call);

// Only tells them, of a call that has been answered in some other way.
void RecordCall(Call& call, std::int64_t duration_ns);

// Prepares and invokes a part of a transaction or script. `outer` must hold its shards.
void InvokeNested(Request& request, const Call& outer, Origin origin, resp::Writer& reply);

// Replies with the error instead, and counts the refusal. `command` is null if it is unknown.
void Reject(Worker& worker, const Command* command, resp::Writer& reply, std::string_view error);

// The error that a write gets at present, if any: for the state of the disk, or for any reason.
std::optional<std::string> DiskRefusal(const Worker& worker);
std::optional<std::string> WriteRefusal(const Worker& worker);

inline constexpr std::string_view kCrossSlot =
    "CROSSSLOT Keys in request don't hash to the same slot";

}  // namespace footfall::dispatch
