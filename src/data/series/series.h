#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "data/keyspace/database.h"
#include "data/series/ledger.h"
#include "data/series/ledger_store.h"
#include "data/series/names.h"
#include "data/series/policy_list.h"
#include "data/series/reserved_key.h"

namespace footfall::series {

using Spans = std::vector<Span>;

// keyspace::kNoDeadline if the policy gives none.
std::int64_t DeadlineOf(const Policy& policy, Span span);

// Those of the day's roll-ups that the policy still keeps, the widest first.
Spans KeptRollUps(const Policy& policy, Day day, Day today);

// Where an event of that day goes: the day while it is kept, and then its roll-ups.
Spans TargetsOf(const Policy& policy, Day day, Day today);

// For a key that a Redis command creates: its policy's deadline if it is a day, and if that is
// still to come. Otherwise keyspace::kNoDeadline.
std::int64_t DeadlineOfNewKey(std::string_view name, const PolicyList& policies,
                              std::int64_t now_ms);

// Whether the value is of the kind that such a key should hold. Any other is an application's own.
inline bool Holds(const keyspace::Value& value, Measure measure) {
  return measure == Measure::kVisitors ? value.encoding() != hll::Encoding::kNone
                                       : value.ToInteger().has_value();
}

// One series of one database, for someone who holds its shard. It refers to the name and the
// policy.
//
// It sees keys as they are stored: one that is past its deadline still holds its visitors until it
// is removed, so looking at a series never changes it. No conclusion is drawn from the changes made
// through it, and whoever makes one also logs it and keeps the ledger right.
class Series {
 public:
  Series(const keyspace::Database& database, std::string_view name, const Policy& policy);

  std::string_view name() const { return name_; }
  const Policy& policy() const { return policy_; }
  const keyspace::Database& database() const { return database_; }
  int shard() const { return place_.shard; }
  DetailsOf details() const { return {database_, name_, shard()}; }
  Day Today() const { return policy_.zone.DayAt(database_.context().now_ms); }
  // The time and the day by which the policy keeps data. They are the present ones, unless the
  // clock has just jumped ahead.
  std::int64_t RetentionTime() const {
    return database_.partition(shard()).RetentionTime(database_.context().now_ms);
  }
  Day RetentionDay() const { return policy_.zone.DayAt(RetentionTime()); }

  // What the directory has. These are good until a key of the series is made or removed.
  keyspace::Prefix* FindPrefix(Measure measure) const;
  const RunMap& Keys(Measure measure) const { return KeysOf(FindPrefix(measure)); }
  static const RunMap& KeysOf(const keyspace::Prefix* prefix);
  bool HasSketch() const;
  // Another series that has sketches, and whose views would have the same keys as this one's.
  std::optional<std::string> FindSharerOfViews() const;

  // A day is spelled as the policy writes it.
  std::string KeyName(Measure measure, Span span) const {
    return series::KeyName(name_, measure, span, policy_.day_format);
  }
  // The handle refers to `key_name`.
  keyspace::KeyHandle Open(std::string_view key_name) const {
    return database_.Open(key_name, place_);
  }

  // Visits the keys that exist of those that `keys` lists, in the directory's form. `visit` may
  // make or remove keys, as long as `keys` is not the directory's own.
  using KeyVisitor = absl::FunctionRef<void(keyspace::KeyHandle&, Span)>;
  void ForEachKey(Measure measure, const RunMap& keys, KeyVisitor visit) const;
  // A copy of the directory's keys of those days.
  RunMap KeysIn(Measure measure, Days days) const {
    return Keys(measure).Within(days.first.number(), days.last.number());
  }
  RunMap AllKeys(Measure measure) const { return Keys(measure); }

  // Whether that roll-up has visitors that no key of its days has. One that an application merged
  // only to count it has none.
  bool HoldsMoreThanItsDays(Span roll_up) const;

  // A series with no sketch and no ledger of its own gets what the loss table says.
  Ledger ReadLedger() const;
  void WriteLedger(const Ledger& ledger) const { StoreLedger(database_, name_, shard(), ledger); }

  std::size_t AllocatedBytes() const;

 private:
  keyspace::Database database_;
  std::string_view name_;
  const Policy& policy_;
  keyspace::Place place_;
};

// Visits the series whose names are `wanted`, in every database. It needs every shard. `visit` may
// change the series.
void ForEachSeries(keyspace::Keyspace& keyspace, const keyspace::Context& context,
                   const PolicyList& policies,
                   absl::FunctionRef<bool(std::string_view name)> wanted,
                   absl::FunctionRef<void(const Series&)> visit);

}  // namespace footfall::series
