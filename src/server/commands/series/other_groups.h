// How a read reaches the series that other groups of a cluster hold. It asks with PEER READ, TOP
// and SERIES, whose first arguments are these, as far as each needs them:
//
//   rights     the asking user's, as in acl/key_rights.h
//   time       the read's Unix time in milliseconds, so that all groups have the same today
//   policies   a digest of the policies that apply, which must be the same on both nodes
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "data/reports/elsewhere.h"
#include "server/commands/common/handler.h"
#include "server/gathering/gathering.h"

namespace footfall::commands {

// For a call that has a gathering.
std::unique_ptr<series::Elsewhere> SeriesOfOtherGroups(Call& call);

std::string DigestOf(std::span<const series::Query::Subject> series);

// The rest are for the node that is asked. What is null or false has been refused.

std::shared_ptr<const acl::User> ReadAskingUser(Call& call);
std::optional<std::int64_t> ReadAskedTime(Call& call);
bool CheckSamePolicies(Call& call, std::string_view own_digest);
// All that this node serves, for an answer that starts with them.
const cluster::SlotSet* ReadOwnSlots(Call& call);
// Call it with a reply that has grown, and stop if it is false.
bool CheckAnswerFits(Call& call);

// The handlers, each in the file of the read that asks.
void PeerRead(Call& call);
void PeerTop(Call& call);
void PeerSeries(Call& call);

}  // namespace footfall::commands
