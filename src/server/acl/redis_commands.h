// The names of Redis's and Valkey's commands. Rules written for those servers may name commands
// that Footfall lacks, and must still load. Yet an unknown name cannot just be skipped, or
// "+@all -flushal" would grant FLUSHALL. Names are in lower case.
#pragma once

#include <string_view>

namespace footfall::acl {

// `name` is a command, such as "hset", or a subcommand, such as "function|load".
bool IsRedisCommand(std::string_view name);

bool HasSubcommandsInRedis(std::string_view command);

}  // namespace footfall::acl
