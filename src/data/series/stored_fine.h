// Keeps a fine sketch beside each sketch of a day or a roll-up that has high precision, in a
// reserved key. It is removed as soon as the sketch takes a visitor that it cannot, and from then
// on that key has standard precision. Each function needs the shard, and logs what it changes.
#pragma once

#include <cstddef>
#include <span>

#include <absl/functional/function_ref.h>

#include "base/run_map.h"
#include "data/series/names.h"
#include "data/series/reserved_key.h"
#include "sketch/fine/sketch.h"

namespace footfall::series {

// Some visitors at high precision: either of these, or neither if they are not known so well.
struct FineVisitors {
  std::span<const fine::Token> tokens;
  const fine::Sketch* sketch = nullptr;
};

Spelling SpellingOf(std::string_view key, Span span);
constexpr std::string_view KindOfFine(Spelling spelling) {
  return spelling == Spelling::kCompact ? "fine" : "fine-dashed";
}
ReservedKey OpenFine(const DetailsOf& details, Span span, Spelling spelling);

// Null unless it has just the visitors of the key, which must exist. Redis can change a sketch
// without a word to its fine sketch, so the two are compared after any change that was not to both.
const fine::Sketch* FindFine(const DetailsOf& details, keyspace::KeyHandle& key, Span span);

// `raise` must give the key's sketch these same visitors. It may create the key.
void RaiseWithFine(const DetailsOf& details, keyspace::KeyHandle& key, Span span,
                   const FineVisitors& visitors, absl::FunctionRef<void()> raise);

// The quick way, for a key that is held as a sketch and matches_fine(). `fine` is the key of its
// fine sketch, and `registers` are what the tokens fold to. It overwrites those.
void RaiseBoth(const keyspace::Database& database, keyspace::KeyHandle& key,
               keyspace::KeyHandle& fine, std::span<hll::Register> registers,
               std::span<const fine::Token> tokens);

void RemoveFine(const DetailsOf& details, Span span, Spelling spelling);

// Visits those that exist, of the keys that `keys` lists in the directory's form.
void ForEachFine(const DetailsOf& details, const RunMap& keys,
                 absl::FunctionRef<void(ReservedKey&, Span, Spelling)> visit);

}  // namespace footfall::series
