#include "data/series/stored_fine.h"

#include <string>

#include "data/keyspace/directory.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/keyring.h"

namespace footfall::series {
namespace {

bool HasNoVisitors(const keyspace::KeyHandle& key) {
  if (!key.exists()) return true;
  const hll::Sketch* sketch = key.value().sketch();
  return sketch != nullptr && sketch->allocated_bytes() == 0 &&
         sketch->registers().IsSameAs(hll::Registers());
}

bool FoldsTo(const fine::Sketch& fine, const keyspace::Value& value) {
  keyspace::SketchList own;
  return !fine.is_damaged() && own.Add(value).ok() &&
         hll::Union(own.sketches().front()->registers()).ranks() == fine.Fold();
}

void AddToFine(const keyspace::Database& database, ReservedKey& stored,
               const FineVisitors& visitors) {
  if (!stored.key.exists()) stored.key.Set(keyspace::Value(fine::Sketch()), keyspace::kNoDeadline);

  // Most visitors have come before, and then need not pass the gate.
  std::span<const fine::Token> rest = visitors.tokens;
  while (!rest.empty() && stored.key.value().fine()->Covers(rest.front())) rest = rest.subspan(1);
  if (rest.empty() && visitors.sketch == nullptr) return;

  std::string bytes;
  bool sends_whole = false;
  stored.key.Modify([&](keyspace::Value& value) {
    fine::Sketch& own = *value.fine();
    if (visitors.sketch != nullptr) {
      own.Merge(*visitors.sketch);
      if (database.logs()) bytes = visitors.sketch->Encode();
    } else {
      own.AddUncovered(rest.front());
      TokenList added = {rest.front()};
      for (const fine::Token token : rest.subspan(1)) {
        if (own.Add(token)) added.push_back(token);
      }
      if (database.logs()) fine::AppendTokens(added, bytes);
    }
    sends_whole = own.IsWorthSendingWhole(bytes.size());
  });
  database.Log({sends_whole ? "SET" : "APPEND", stored.name, sends_whole ? stored.bytes() : bytes});
}

}  // namespace

Spelling SpellingOf(std::string_view key, Span span) {
  const bool is_dashed = span.is_day() && key[key.size() - sizeof "07"] == '-';
  return is_dashed ? Spelling::kDashed : Spelling::kCompact;
}

ReservedKey OpenFine(const DetailsOf& details, Span span, Spelling spelling) {
  return details.Open(spelling == Spelling::kCompact ? "fine" : "fine-dashed", span.number());
}

const fine::Sketch* FindFine(const DetailsOf& details, keyspace::KeyHandle& key, Span span) {
  static const fine::Sketch nobody;
  if (HasNoVisitors(key)) return &nobody;
  if (key.is_plain() || !details.may_have_fine()) return nullptr;
  const ReservedKey stored = OpenFine(details, span, SpellingOf(key.name(), span));
  const fine::Sketch* fine = stored.key.exists() ? stored.key.value().fine() : nullptr;
  if (fine == nullptr || !(key.matches_fine() || FoldsTo(*fine, key.value()))) return nullptr;
  key.NoteMatchesFine();
  return fine;
}

void RaiseWithFine(const DetailsOf& details, keyspace::KeyHandle& key, Span span,
                   const FineVisitors& visitors, absl::FunctionRef<void()> raise) {
  const Spelling spelling = SpellingOf(key.name(), span);
  const bool are_fine = !visitors.tokens.empty() || visitors.sketch != nullptr;
  const bool starts = are_fine && !key.matches_fine() && HasNoVisitors(key);
  const bool goes_on =
      are_fine && !starts && (key.matches_fine() || FindFine(details, key, span) != nullptr);
  if (!goes_on) RemoveFine(details, span, spelling);
  raise();
  if (!starts && !goes_on) return;
  ReservedKey stored = OpenFine(details, span, spelling);
  // A Redis primary may have removed it, or written anything there.
  if (goes_on && (!stored.key.exists() || stored.key.value().fine() == nullptr)) return;
  AddToFine(details.database, stored, visitors);
  key.NoteMatchesFine();
}

void RemoveFine(const DetailsOf& details, Span span, Spelling spelling) {
  if (details.may_have_fine()) OpenFine(details, span, spelling).Remove(details.database);
}

void ForEachFine(const DetailsOf& details, const RunMap& keys,
                 absl::FunctionRef<void(ReservedKey&, Span, Spelling)> visit) {
  for (const RunMap::Run& run : keys.runs()) {
    for (int number = run.first; number <= run.last && details.may_have_fine(); ++number) {
      const Span span = Span::FromNumber(number);
      for (const Spelling spelling : kSpellings) {
        if ((run.value & keyspace::KeyBit(spelling)) == 0) continue;
        if (ReservedKey stored = OpenFine(details, span, spelling); stored.key.exists())
          visit(stored, span, spelling);
      }
    }
  }
}

}  // namespace footfall::series
