// The Translators of Redis's bitmap commands. A bitmap is a string like any other, whose bit 0 is
// the highest of its first byte, and which reads as zeros past its end.
#pragma once

#include "server/dispatch/translation.h"

namespace footfall::dispatch {

// SETBIT key offset bit
absl::Status TranslateSetBit(resp::Arguments args, const keyspace::Database& database,
                             RunCommand run);
// BITFIELD key [OVERFLOW rule|GET type offset|<SET|INCRBY> type offset number] ...
absl::Status TranslateBitField(resp::Arguments args, const keyspace::Database& database,
                               RunCommand run);
// BITOP operation destination key [key ...]
absl::Status TranslateBitOp(resp::Arguments args, const keyspace::Database& database,
                            RunCommand run);

}  // namespace footfall::dispatch
