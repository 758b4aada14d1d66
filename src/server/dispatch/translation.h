// What Redis and Valkey log about strings with commands that Footfall does not offer to clients,
// put in commands that it has.
#pragma once

#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "data/keyspace/database.h"
#include "formats/resp/request_parser.h"

namespace footfall::dispatch {

using RunCommand = absl::FunctionRef<absl::Status(resp::Arguments)>;

// Gives `run` the commands that do what `args` did to `database`, up to the first that fails. They
// may select other databases. It needs every shard, and accepts untrusted arguments.
using Translator = absl::Status (*)(resp::Arguments args, const keyspace::Database& database,
                                    RunCommand run);

// Null if the command needs no translation, or has none.
Translator FindTranslator(resp::Arguments args);
bool HasTranslation(std::string_view name);

// SET's words without its conditions, of which Redis has more. It is only logged if they held.
std::vector<std::string_view> WithoutConditions(resp::Arguments set);

}  // namespace footfall::dispatch
