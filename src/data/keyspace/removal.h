#pragma once

#include <string_view>

namespace footfall::keyspace {

// The command that logs the removal of that key: DEL, or GETDEL if the key is dated.
//
// A replica takes the DEL of a day that is past its deadline for an expiry, since Redis sends
// nothing else for one. Footfall logs what became of the day itself, so it uses a command that
// Redis runs but never sends.
std::string_view RemovalCommand(std::string_view name);

}  // namespace footfall::keyspace
