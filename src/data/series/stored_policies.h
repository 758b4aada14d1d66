// The policies as part of the data. The value of their reserved key has a line for each:
//
//   policy "uv*" time-zone UTC day-format %Y%m%d keep-days 90
//   configured "uv*" time-zone UTC day-format %Y%m%d keep-days 35
//
// In a cluster, these follow once a policy has changed:
//
//   changed "uv*" STAMP EDIT,EDIT... [REPLACED-STAMP ...]
//   ordered STAMP
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/calendar/policy.h"

namespace footfall::series {

inline constexpr std::size_t kMaxPolicies = 10'000;

// A change in a cluster has a higher stamp than those that it replaces. It is 0 for what a group
// had on its own. See server/relay/policy_merge.h.
using Stamp = std::int64_t;
inline constexpr Stamp kHighestStamp = 9'000'000'000'000'000'000;
inline Stamp StampAfter(Stamp stamp) { return stamp < kHighestStamp ? stamp + 1 : stamp; }

// The last change to a glob's policy. If it has a stamp but no policy is in force, it is a removal.
struct Revision {
  static constexpr std::size_t kMostRemembered = 16;  // In each list.

  void NoteReplaced(Stamp earlier);
  void NoteEdit(std::string digest);
  // Whether it was made in the knowledge of that change, which one too old to tell is taken to be.
  bool Replaces(Stamp earlier) const;

  bool operator==(const Revision&) const = default;

  Stamp stamp = 0;
  std::vector<Stamp> replaced;  // Ascending.
  // The digests of the configured policies that any group has taken for it, the latest last.
  std::vector<std::string> edits;
};

std::string DigestOfEdit(const calendar::Policy& policy);

struct StoredPolicies {
  static absl::StatusOr<StoredPolicies> Decode(std::string_view text);
  // Empty if there is nothing to store.
  std::string Encode() const;

  // UV.POLICY SET and DEL. These accept untrusted words, and change nothing if they fail.
  absl::Status Set(std::string_view match, std::span<const std::string> keys_and_values);
  bool Remove(std::string_view match);

  // Null if there is none with exactly that glob.
  const calendar::Policy* Find(std::string_view match) const;
  // That one, or else the wider one from which a new policy for the glob would start.
  const calendar::Policy* FindNearest(std::string_view match) const;
  // Replaces the one with its glob, or goes where a new one does.
  void Put(calendar::Policy policy);
  Stamp StampOf(std::string_view match) const;

  // Takes each policy that differs from what the configuration said the last time, so that the
  // later of an edit and a command wins. One that the configuration no longer has stays, and
  // so does an identity or an id key that it leaves out.
  //
  // In a cluster, an edit that another group has taken is not taken again. An edit's stamp follows
  // from the one that it replaces, so groups that make the same edit give it the same stamp.
  void Configure(const std::vector<calendar::Policy>& configuration, bool in_cluster = false);

  bool operator==(const StoredPolicies&) const = default;

  std::vector<calendar::Policy> in_force;
  std::vector<calendar::Policy> configured;  // What the configuration last said for each glob.
  std::map<std::string, Revision, std::less<>> revisions;  // By glob.
  Stamp order_stamp = 0;
};

}  // namespace footfall::series
