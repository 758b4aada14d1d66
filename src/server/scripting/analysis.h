#pragma once

#include "server/scripting/script.h"

namespace footfall::scripting {

// Sets `uses_only_declared_keys` and `uses_series`. It is a proof, so whatever is in doubt gives
// false. Only the choice of locks rests on it, never the sandbox.
void Analyse(Script& script, const KeyArgumentsOf& key_arguments_of);

}  // namespace footfall::scripting
