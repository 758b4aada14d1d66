#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/catalogue.h"
#include "data/series/series.h"
#include "data/series/writer.h"
#include "server/commands/effects.h"
#include "server/commands/families.h"
#include "server/commands/series/arguments.h"
#include "sketch/hll/self_test.h"
#include "sketch/hll/sketch.h"
#include "sketch/hll/sparse_code.h"

namespace footfall::commands {
namespace {

using keyspace::KeyHandle;
using keyspace::Value;

[[gnu::noinline]] void RefuseSketch(Call& call, const absl::Status& why) {
  call.reply().Error(absl::IsDataLoss(why)
                         ? "INVALIDOBJ Corrupted HLL object detected"
                         : "WRONGTYPE Key is not a valid HyperLogLog string value.");
}

bool IsHeldAsSketch(const KeyHandle& key) {
  return key.exists() && key.value().sketch() != nullptr;
}

// A new sketch for a missing key, or else what its bytes say. Empty if it has replied with an
// error.
std::optional<hll::Sketch> NewOrDecoded(Call& call, const KeyHandle& key) {
  if (!key.exists()) return hll::Sketch();
  absl::StatusOr<hll::Sketch> decoded = key.value().DecodeSketch();
  if (decoded.ok()) return *std::move(decoded);
  RefuseSketch(call, decoded.status());
  return std::nullopt;
}

// The sketch has all the visitors that the key had, so a day keeps its rows, as it would not on a
// SET.
void HoldAsSketch(KeyHandle& key, hll::Sketch sketch) {
  if (!key.exists()) return key.SetKeepingDeadline(Value(std::move(sketch)));
  key.Modify([&](Value& value) { value = Value(std::move(sketch)); });
}

// False if it has replied with an error.
[[gnu::flatten]] bool ReadSketches(Call& call, std::span<const keyspace::Key> keys,
                                   keyspace::SketchList& list) {
  for (const keyspace::Key& name : keys) {
    const KeyHandle key = call.Open(name);
    if (!key.exists()) continue;
    if (const absl::Status status = list.Add(key.value()); !status.ok()) {
      RefuseSketch(call, status);
      return false;
    }
  }
  return true;
}

// For a key that has just been created, and logged. The log already has what policies once said.
void GiveDeadlineOfPolicy(Call& call, KeyHandle& key) {
  if (call.worker().replaying()) return;
  const keyspace::Partition& home = call.database().partition(call.keys().front().shard());
  const std::int64_t deadline_ms =
      series::DeadlineOfNewKey(key.name(), call.policies(), home.RetentionTime(call.now_ms()));
  if (deadline_ms == keyspace::kNoDeadline) return;
  key.ExpireAt(deadline_ms);
  LogDeadline(call, key);
}

// For a key that is missing, or is not held as a sketch.
[[gnu::noinline]] void AddElementsToNewSketch(Call& call, KeyHandle& key) {
  const bool is_new = !key.exists();
  std::optional<hll::Sketch> sketch = NewOrDecoded(call, key);
  if (!sketch) return;
  const std::size_t risen = sketch->RaiseAll(call.elements(), call.settings().hll_sparse_max_bytes);
  if (risen == 0 && !is_new) return call.reply().Integer(0);
  HoldAsSketch(key, *std::move(sketch));
  call.database().LogRaised(key.name(), call.elements().first(risen));
  if (is_new) GiveDeadlineOfPolicy(call, key);
  call.reply().Integer(1);
}

void AddElements(Call& call, KeyHandle& key) {
  if (key.may_have_details() && !call.elements().empty()) [[unlikely]]
    series::NoteVisitorsWithoutDetails(call.database(), key.name());
  if (!IsHeldAsSketch(key)) return AddElementsToNewSketch(call, key);
  call.reply().Integer(series::RaiseSketch(call.database(), key, call.elements()) ? 1 : 0);
}

// For a key that may have a fine sketch or an id key, or be a roll-up that the server made. False,
// with nothing done, for any other. A replay's elements have been hashed already.
[[gnu::noinline]] bool AddElementsByPolicy(Call& call, KeyHandle& key) {
  if (call.worker().replaying() || call.elements().empty()) return false;
  const keyspace::Database database = call.database();
  const keyspace::Partition& home = database.partition(call.keys().front().shard());
  const bool may_matter = !call.policies().hashes_as_redis() || home.fine_count() > 0 ||
                          (home.has_reserved() && calendar::MayNameRollUp(key.name()));
  const auto name = may_matter ? calendar::SplitKeyName(key.name()) : std::nullopt;
  if (!name) {
    if (IsHeldAsSketch(key)) key.NotePlain();
    return false;
  }

  const calendar::Policy& policy = call.policies().For(name->prefix);
  if (!CheckHasIdKey(call, policy)) return true;
  series::TokenList tokens;
  call.services().catalogue.keyring().Hash(policy, call.args().subspan(2), call.elements(), tokens);
  const auto add = [&] { AddElements(call, key); };
  const auto dated = series::DatedKey::Of(database, key.name());
  dated ? RaiseWithFine(dated->details, key, dated->span, {tokens}, add) : add();
  if (dated && IsHeldAsSketch(key)) dated->NoteUndatedVisitors();
  if (policy.hashes_as_redis() && IsHeldAsSketch(key)) key.NotePlain();
  return true;
}

// The commonest command, so the calls are worth saving.
[[gnu::flatten]] void PfAdd(Call& call) {
  KeyHandle key = call.OpenFirstKey();
  if (key.is_plain() || !AddElementsByPolicy(call, key)) AddElements(call, key);
}

void PfCount(Call& call) {
  if (call.keys().size() > 1) {
    keyspace::SketchList list;
    if (!ReadSketches(call, call.keys(), list)) return;
    return call.reply().Integer(static_cast<std::int64_t>(hll::CountUnion(list.sketches())));
  }
  KeyHandle key = call.OpenFirstKey();
  if (!key.exists()) return call.reply().Integer(0);
  const absl::StatusOr<std::uint64_t> count = key.RefreshCount();
  if (!count.ok()) return RefuseSketch(call, count.status());
  call.reply().Integer(static_cast<std::int64_t>(*count));
}

void PfMerge(Call& call) {
  KeyHandle destination = call.OpenFirstKey();
  const bool is_new = !destination.exists();
  std::optional<hll::Sketch> replacement;
  if (!IsHeldAsSketch(destination)) {
    replacement = NewOrDecoded(call, destination);
    if (!replacement) return;
  }
  keyspace::SketchList sources;
  if (!ReadSketches(call, call.keys().subspan(1), sources)) return;

  if (destination.may_have_details() && !sources.sketches().empty())
    series::NoteVisitorsWithoutDetails(call.database(), destination.name());
  if (!destination.is_plain() && !sources.sketches().empty()) {
    if (const auto dated = series::DatedKey::Of(call.database(), destination.name())) {
      RemoveFine(dated->details, dated->span, dated->spelling);
      if (!is_new) dated->NoteUndatedVisitors();
    }
  }
  if (replacement) HoldAsSketch(destination, *std::move(replacement));
  destination.Modify([&](Value& value) {
    value.sketch()->Merge(sources.sketches(), call.settings().hll_sparse_max_bytes);
  });
  call.LogAsSent();
  if (is_new) GiveDeadlineOfPolicy(call, destination);
  call.reply().Ok();
}

void PfDebug(Call& call) {
  KeyHandle key = call.OpenFirstKey();
  if (!key.exists()) return call.reply().Error("ERR The specified key does not exist");
  const std::optional<hll::Sketch> sketch = NewOrDecoded(call, key);
  if (!sketch) return;
  hll::Union registers(sketch->registers());
  const auto make_dense = [&] {
    if (sketch->dense()) return;
    HoldAsSketch(key, hll::Sketch::Dense(sketch->header(), registers.ranks()));
    LogValueKeepingDeadline(call, key);
  };

  const std::string action = ToLower(call.arg(1));
  if (action == "encoding") {
    call.reply().Simple(sketch->dense() ? "dense" : "sparse");
  } else if (action == "decode") {
    if (sketch->dense()) return call.reply().Error("ERR HLL encoding is not sparse");
    std::string scratch;
    call.reply().Bulk(hll::DescribeSparse(key.value().View(scratch).substr(hll::kHeaderSizeBytes)));
  } else if (action == "todense") {
    make_dense();
    call.reply().Integer(sketch->dense() ? 0 : 1);
  } else if (action == "getreg") {
    make_dense();
    call.reply().Array(registers.ranks().size());
    for (const std::uint8_t rank : registers.ranks()) call.reply().Integer(rank);
  } else {
    call.reply().Error(fmt::format("ERR Unknown PFDEBUG subcommand '{}'", call.arg(1)));
  }
}

void PfSelfTest(Call& call) {
  const absl::Status result = hll::SelfTest();
  result.ok() ? call.reply().Ok()
              : call.reply().Error(fmt::format("TESTFAILED {}", Message(result)));
}

constexpr KeySpec kUpdatesFirstReadsRest = {1, -1, 1, acl::Access::kReadWrite, acl::Access::kRead};
constexpr KeySpec kUpdatesKeyAfterAction = {2, 2, 1, acl::Access::kReadWrite};

// clang-format off
constexpr Command kHllCommands[] = {
    {.name = "pfadd", .syntax = "key [element ...]", .arity = -2,
     .flags = kWrite | kDenyOom | kFast | kHashesElements, .keys = kWritesKey, .handler = PfAdd,
     .summary = "Adds elements to a sketch. Answers 1 if the sketch changed, which a new visitor "
                "does not always cause."},
    {.name = "pfcount", .syntax = "key [key ...]", .arity = -2,
     .flags = kReadOnly | kFastWithOneKey, .keys = kReadsKeys, .handler = PfCount,
     .summary = "Estimates the number of distinct elements in the union of sketches."},
    {.name = "pfmerge", .syntax = "destination [source ...]", .arity = -2,
     .flags = kWrite | kDenyOom, .keys = kUpdatesFirstReadsRest, .handler = PfMerge,
     .summary = "Merges sketches into the destination, which keeps its own elements and deadline."},
    {.name = "pfdebug", .syntax = "<ENCODING|DECODE|TODENSE|GETREG> key", .arity = 3,
     .flags = kWrite | kDenyOom | kAdmin, .keys = kUpdatesKeyAfterAction, .handler = PfDebug,
     .summary = "Shows a sketch's encoding, sparse runs or registers. TODENSE and GETREG make it "
                "dense."},
    {.name = "pfselftest", .arity = 1,
     .flags = kAdmin, .handler = PfSelfTest,
     .summary = "Checks the sketch code on this CPU against a plain model."},
};
// clang-format on

}  // namespace

Family HllCommands() { return {"Sketches", "hyperloglog", acl::kHyperLogLog, kHllCommands}; }

}  // namespace footfall::commands
