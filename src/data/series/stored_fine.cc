#include "data/series/stored_fine.h"

#include <string>

#include "data/keyspace/directory.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/keyring.h"
#include "data/series/writer.h"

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

// Calls `add(fine::Sketch&, std::string* appended)`, and logs that. It gets null without a log.
template <typename Add>
void ChangeFine(const keyspace::Database& database, keyspace::KeyHandle& fine, Add add) {
  std::string bytes;
  bool sends_whole = false;
  fine.Modify([&](keyspace::Value& value) {
    add(*value.fine(), database.logs() ? &bytes : nullptr);
    sends_whole = value.fine()->IsWorthSendingWhole(bytes.size());
  });
  if (sends_whole) return database.Log({"SET", fine.name(), fine.value().View(bytes)});
  database.Log({"APPEND", fine.name(), bytes});
}

void AddTokens(const keyspace::Database& database, keyspace::KeyHandle& fine,
               std::span<const fine::Token> tokens, bool is_first_new) {
  // Most visitors have come before, and then need not pass the gate.
  while (!is_first_new && fine.value().fine()->Covers(tokens.front())) {
    tokens = tokens.subspan(1);
    if (tokens.empty()) return;
  }
  ChangeFine(database, fine, [&](fine::Sketch& own, std::string* appended) {
    own.AddUncovered(tokens.front());
    TokenList added = {tokens.front()};
    for (const fine::Token token : tokens.subspan(1)) {
      if (own.Add(token)) added.push_back(token);
    }
    if (appended != nullptr) fine::AppendTokens(added, *appended);
  });
}

}  // namespace

Spelling SpellingOf(std::string_view key, Span span) {
  const bool is_dashed = span.is_day() && key[key.size() - sizeof "07"] == '-';
  return is_dashed ? Spelling::kDashed : Spelling::kCompact;
}

ReservedKey OpenFine(const DetailsOf& details, Span span, Spelling spelling) {
  return details.Open(KindOfFine(spelling), span.number());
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
  if (starts) stored.key.Set(keyspace::Value(fine::Sketch()), keyspace::kNoDeadline);
  if (visitors.sketch == nullptr) {
    AddTokens(details.database, stored.key, visitors.tokens, /*is_first_new=*/false);
  } else {
    ChangeFine(details.database, stored.key, [&](fine::Sketch& own, std::string* appended) {
      own.Merge(*visitors.sketch);
      if (appended != nullptr) *appended = visitors.sketch->Encode();
    });
  }
  key.NoteMatchesFine();
}

void RaiseBoth(const keyspace::Database& database, keyspace::KeyHandle& key,
               keyspace::KeyHandle& fine, std::span<hll::Register> registers,
               std::span<const fine::Token> tokens) {
  // A visitor who raises Redis's sketch cannot be in the list, which saves its cache misses.
  const bool is_first_new = !key.value().sketch()->Covers(registers.front());
  if (is_first_new || registers.size() > 1) RaiseSketch(database, key, registers);
  AddTokens(database, fine, tokens, is_first_new);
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
