#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>

#include "data/series/failure.h"
#include "data/series/series.h"

namespace footfall::series {

// One addition of a day's visitors or views, to its key or to some of its roll-ups: to all of them,
// or to none. A key that is created, or that has no deadline, gets its policy's. It logs deadlines
// and views, and notes in the ledger what the roll-ups took. The caller stores the ledger.
class Addition {
 public:
  // The spans must be ones that the policy keeps. With none, what is added is noted as lost.
  Addition(const Series& series, Ledger& ledger, Day day, Spans spans)
      : series_(series), ledger_(ledger), day_(day), spans_(std::move(spans)) {}
  Addition(const Addition&) = delete;
  Addition& operator=(const Addition&) = delete;

  // These change nothing.
  std::optional<Failure> CheckSketches();
  std::optional<Failure> CheckViews(std::int64_t views);

  // After CheckSketches. Gives `change` each key, held as a sketch. It must log the key's creation,
  // if any, and what it does.
  using Change = absl::FunctionRef<void(keyspace::KeyHandle&, Span, bool is_new)>;
  void ChangeSketches(Change change);
  // After CheckViews.
  void AddViews();

 private:
  struct Target {
    Target(const Series& series, Measure measure, Span span_in)
        : name(series.KeyName(measure, span_in)), key(series.Open(name)), span(span_in) {}
    Target(const Target&) = delete;

    const std::string name;
    keyspace::KeyHandle key;  // Refers to the name.
    Span span;
    std::optional<keyspace::Value> replacement;  // If the key cannot be changed in place.
  };
  using Targets = std::array<std::optional<Target>, std::size(kEachRollUp)>;

  void GiveDeadline(Target& target);
  void NotePart(Measure measure, const Targets& targets);

  const Series& series_;
  Ledger& ledger_;
  const Day day_;
  const Spans spans_;
  Targets sketches_;
  Targets counters_;
  std::int64_t views_ = 0;
};

// Call it when visitors of that day have gone to its roll-ups, or been lost. If it has no views
// anywhere, those of later events are not all of its views.
void NoteIfWithoutViews(const Series& series, Ledger& ledger, Day day);

// Whether the day's counter is left over from visitors that a user has deleted.
bool HasStaleViews(const Series& series, const Ledger& ledger, Day day);

}  // namespace footfall::series
