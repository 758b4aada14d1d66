#pragma once

#include "scripting/script.h"

namespace footfall::scripting {

// Sets `uses_only_declared_keys` and `only_reads_api_tables` in a script that has compiled. Each
// is a proof, so whatever is in doubt gives false.
void Analyse(Script& script, const KeyArgumentsOf& key_arguments_of);

}  // namespace footfall::scripting
