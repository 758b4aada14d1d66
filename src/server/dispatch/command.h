// A command's row: all that dispatch, locking, slot checks, ACL, COMMAND and the reference know
// about it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/resp/request_parser.h"
#include "server/acl/category.h"
#include "server/acl/user.h"

namespace footfall::dispatch {

class Call;
struct Request;
struct Worker;

using Flags = std::uint32_t;
inline constexpr Flags kWrite = 1U << 0;      // May change data.
inline constexpr Flags kReadOnly = 1U << 1;   // Reads data; its look-ups count as hits and misses.
inline constexpr Flags kFast = 1U << 2;       // Takes no longer with more data in the keyspace.
inline constexpr Flags kAllShards = 1U << 3;  // Needs every lock, not only those of its keys.
inline constexpr Flags kAdmin = 1U << 4;      // For operators. MONITOR does not show it.
inline constexpr Flags kNoScript = 1U << 5;   // Refused in scripts.
inline constexpr Flags kNoMulti = 1U << 6;    // Refused in transactions.
inline constexpr Flags kNotQueued = 1U << 7;  // Runs at once, even after MULTI.
inline constexpr Flags kNoAuth = 1U << 8;     // Open to everyone, logged in or not.
// Runs even while a script is over its time limit, and then holds no lock.
inline constexpr Flags kAllowBusy = 1U << 9;
inline constexpr Flags kWhileSubscribed = 1U << 10;  // A RESP2 subscriber may send it.
inline constexpr Flags kNoTouch = 1U << 11;          // Does not count as a use of its keys.
// SLOWLOG and MONITOR hide the arguments, unless the handler calls Call::RevealArguments.
inline constexpr Flags kSecret = 1U << 12;
inline constexpr Flags kRunsScript = 1U << 13;
inline constexpr Flags kRunsTransaction = 1U << 14;
inline constexpr Flags kPublishes = 1U << 15;           // Argument 1 is a channel.
inline constexpr Flags kSubscribesChannels = 1U << 16;  // Every argument is a channel,
inline constexpr Flags kSubscribesPatterns = 1U << 17;  // or a pattern.
inline constexpr Flags kReadsWithGetOption = 1U << 18;  // SET's GET needs read access.
inline constexpr Flags kDenyOom = 1U << 19;             // May add data, so maxmemory refuses it.
// The arguments after its key, or after its series and time, are elements.
inline constexpr Flags kHashesElements = 1U << 20;
// Its "keys" are series. They serve for locking and routing, and ACL checks the keys they stand
// for.
inline constexpr Flags kNamesSeries = 1U << 21;
// Its `prepare` only works out which keys to prefetch, and so also runs as soon as it has been
// read.
inline constexpr Flags kPreparesAhead = 1U << 22;
// It reads the directories of its shards, which are built first if need be. If its `prepare` leaves
// it no shard, it takes its own locks, and is a LongRead.
inline constexpr Flags kReadsDirectory = 1U << 23;
// It is no write, but may add to the replication stream, so it waits while writes are paused.
inline constexpr Flags kMayReplicate = 1U << 24;
// It needs no data, and so runs while that is being loaded.
inline constexpr Flags kWhileLoading = 1U << 25;
// With one key it is as quick as a command with kFast, and is timed like one.
inline constexpr Flags kFastWithOneKey = 1U << 26;
// A write that any node of a cluster takes outside a transaction, and sends on to every primary.
inline constexpr Flags kSentToEveryGroup = 1U << 27;

// Which arguments are keys, counting the name as 0, and what a user must be allowed to do to them.
struct KeySpec {
  int first = 0;  // 0 if there are none.
  int last = 0;   // From the end if negative. 0 if the argument before `first` is their number.
  int step = 0;
  acl::Access access = acl::Access::kAny;
  acl::Access later_access = access;  // For the keys after the first.

  bool counted() const { return first > 0 && last == 0; }
};

inline constexpr KeySpec kInspectsKey = {1, 1, 1, acl::Access::kAny};
inline constexpr KeySpec kReadsKey = {1, 1, 1, acl::Access::kRead};
inline constexpr KeySpec kWritesKey = {1, 1, 1, acl::Access::kWrite};
inline constexpr KeySpec kUpdatesKey = {1, 1, 1, acl::Access::kReadWrite};
inline constexpr KeySpec kInspectsKeys = {1, -1, 1, acl::Access::kAny};
inline constexpr KeySpec kReadsKeys = {1, -1, 1, acl::Access::kRead};
inline constexpr KeySpec kWritesKeys = {1, -1, 1, acl::Access::kWrite};

struct Command {
  // In lower case. A subcommand is "client|list", and needs no row for "client" unless that is a
  // command by itself. HELP is supplied.
  std::string_view name;
  // Of the arguments: UPPER CASE is literal, [optional], <one|other>, and "x [x ...]" repeats.
  std::string_view syntax;
  int arity;  // The number of words with the name, or minus the least number.
  Flags flags = 0;
  KeySpec keys;
  // For a row whose options can move its keys: where they are in these arguments. COMMAND then
  // gives only the first, which is all that a cluster client needs.
  KeySpec (*find_keys)(KeySpec without_options, resp::Arguments) = nullptr;
  acl::Categories acl = 0;  // Beyond the family's, and those that the flags imply.
  // Work to do before the locks are taken. It may also change which locks those are.
  void (*prepare)(Request&, Worker&) = nullptr;
  // For a row whose arguments only stand for keys: the first such key that the user may not use.
  // ACL calls it in place of checking `keys`.
  std::optional<std::string> (*forbidden_key)(const acl::User&, const Request&,
                                              const Worker&) = nullptr;
  void (*handler)(Call&) = nullptr;
  std::string_view summary;

  // The table fills in the rest, and completes `acl`.
  int id = 0;
  std::string_view group;
  std::span<const Command> subcommands;

  bool Is(Flags any) const { return (flags & any) != 0; }
  KeySpec KeysIn(resp::Arguments args) const {
    return find_keys == nullptr ? keys : find_keys(keys, args);
  }
  // How many words of a request name it.
  std::size_t name_words() const { return name.find('|') == std::string_view::npos ? 1 : 2; }
  std::string_view last_name() const { return name.substr(name.find('|') + 1); }
};

struct Family {
  std::string_view title;
  std::string_view group;  // Redis's, for COMMAND DOCS.
  acl::Categories acl;
  std::span<const Command> commands;
  Flags flags = 0;  // That all of them have.
};

}  // namespace footfall::dispatch
