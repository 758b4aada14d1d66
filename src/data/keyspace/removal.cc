#include "data/keyspace/removal.h"

#include "data/calendar/span.h"

namespace footfall::keyspace {

std::string_view RemovalCommand(std::string_view name) {
  return calendar::SplitKeyName(name) ? "GETDEL" : "DEL";
}

}  // namespace footfall::keyspace
