// A *dump* is all that a series has for one day or roll-up, in a form that can leave the server.
// Numbers are little-endian, and a string is its size in four bytes and then its bytes.
//
//   1       the version, 1
//   string  the time zone
//   string  the span's label, or nothing for a dump that has only a ledger
//   1       1 if the span is a day that had ended
//   string  what the ledger says of the span and of its days
//   string  the rows
//   1       how many keys follow, each as 1 for its Measure, 1 for its Spelling, and a string
//   4       how many keys of hours and minutes follow, each as a string for its kind, 8 for its
//           number, 8 for its deadline, and a string
//           only for a series with an identity or a fine sketch: the identity as in sent_sketch.h,
//           and a string for each of the span's keys, which is its fine sketch or else empty
//   8       Redis's CRC-64 of all the above
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/calendar/identity.h"
#include "data/calendar/zone.h"
#include "data/keyspace/value.h"
#include "data/series/ledger.h"
#include "data/series/stored_intervals.h"
#include "sketch/fine/sketch.h"

namespace footfall::series {

// 2026-11-07, 2026-W45, 2026-11 or all.
std::string LabelOfSpan(Span span);
std::optional<Span> ParseSpan(std::string_view label);

struct Dump {
  struct Key {
    Measure measure;
    Spelling spelling;
    keyspace::Value value;
    std::optional<fine::Sketch> fine;
  };
  struct IntervalKey {
    std::string kind;
    std::int64_t number;
    std::int64_t deadline_ms;
    keyspace::Value value;
  };

  // Accepts untrusted bytes. Each value that it gives is fit for its key.
  static absl::StatusOr<Dump> Decode(std::string_view bytes);
  std::string Encode() const;

  // Null if it has none.
  const Key* FindKey(Measure measure, Spelling spelling) const;
  bool HasKey(Measure measure) const;

  calendar::Zone zone;
  calendar::Identity identity;
  std::optional<Span> span;
  bool has_ended = false;
  Ledger ledger;
  std::optional<keyspace::Value> rows;
  std::vector<Key> keys;
  std::vector<IntervalKey> interval_keys;
};

}  // namespace footfall::series
