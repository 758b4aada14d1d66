#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "base/text.h"
#include "commands/call.h"
#include "commands/effects.h"
#include "commands/families.h"
#include "hll/self_test.h"
#include "hll/sketch.h"
#include "hll/sparse_code.h"

namespace footfall::commands {
namespace {

using keyspace::KeyHandle;
using keyspace::Value;

void RefuseSketch(Call& call, const absl::Status& why) {
  call.reply().Error(absl::IsDataLoss(why)
                         ? "INVALIDOBJ Corrupted HLL object detected"
                         : "WRONGTYPE Key is not a valid HyperLogLog string value.");
}

bool HoldsSketch(const KeyHandle& key) { return key.exists() && key.value().sketch() != nullptr; }

// A new sketch for a missing key, or else what its bytes say. Empty if it has replied with an
// error.
std::optional<hll::Sketch> NewOrDecoded(Call& call, const KeyHandle& key) {
  if (!key.exists()) return hll::Sketch();
  absl::StatusOr<hll::Sketch> decoded = key.value().DecodeSketch();
  if (decoded.ok()) return *std::move(decoded);
  RefuseSketch(call, decoded.status());
  return std::nullopt;
}

// The sketches of several keys, for reading.
class SketchList {
 public:
  // False if it has replied with an error.
  bool Read(Call& call, std::span<const keyspace::Key> keys) {
    for (const keyspace::Key& name : keys) {
      const KeyHandle key = call.Open(name);
      if (HoldsSketch(key)) {
        sketches_.push_back(key.value().sketch());
      } else if (key.exists() && !decoded_.contains(&key.value())) {
        std::optional<hll::Sketch> decoded = NewOrDecoded(call, key);
        if (!decoded) return false;
        sketches_.push_back(&(decoded_[&key.value()] = *std::move(decoded)));
      }
    }
    return true;
  }

  std::span<const hll::Sketch* const> sketches() const { return sketches_; }

 private:
  absl::InlinedVector<const hll::Sketch*, 32> sketches_;
  std::map<const Value*, hll::Sketch> decoded_;  // Once each, however often a key is named.
};

using Raised = absl::InlinedVector<hll::Register, 128>;

void RaiseAll(hll::Sketch& sketch, std::span<const hll::Register> elements,
              std::size_t sparse_max_bytes, Raised& raised) {
  for (const hll::Register element : elements) {
    if (sketch.Raise(element, sparse_max_bytes)) raised.push_back(element);
  }
}

// Before the lock is taken, since all visits to a popular page need the same one.
void HashElements(Request& request, Worker& /*worker*/) {
  request.elements.reserve(request.args.size() - 2);
  for (const std::string_view element : request.args.subspan(2)) {
    request.elements.push_back(hll::Hash(element));
  }
}

void PfAdd(Call& call) {
  const std::size_t sparse_max_bytes = call.settings().hll_sparse_max_bytes;
  const std::span<const hll::Register> elements = call.request().elements;
  KeyHandle key = call.OpenFirstKey();
  Raised raised;

  if (HoldsSketch(key)) {
    // Most visits raise nothing, and then need not pass the gate.
    const hll::Sketch& sketch = *key.value().sketch();
    const auto first_new =
        std::ranges::find_if_not(elements, [&](hll::Register r) { return sketch.Covers(r); });
    if (first_new == elements.end()) return call.reply().Integer(0);
    key.Modify([&](Value& value) {
      RaiseAll(*value.sketch(), {first_new, elements.end()}, sparse_max_bytes, raised);
    });
    LogRaised(call, key, raised);
    return call.reply().Integer(1);
  }

  std::optional<hll::Sketch> sketch = NewOrDecoded(call, key);
  if (!sketch) return;
  RaiseAll(*sketch, elements, sparse_max_bytes, raised);
  if (raised.empty() && key.exists()) return call.reply().Integer(0);
  key.SetKeepingDeadline(Value(*std::move(sketch)));
  LogRaised(call, key, raised);
  call.reply().Integer(1);
}

void PfCount(Call& call) {
  if (call.keys().size() > 1) {
    SketchList list;
    if (!list.Read(call, call.keys())) return;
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
  std::optional<hll::Sketch> replacement;
  if (!HoldsSketch(destination)) {
    replacement = NewOrDecoded(call, destination);
    if (!replacement) return;
  }
  SketchList sources;
  if (!sources.Read(call, call.keys().subspan(1))) return;

  if (replacement) destination.SetKeepingDeadline(Value(*std::move(replacement)));
  destination.Modify([&](Value& value) {
    value.sketch()->Merge(sources.sketches(), call.settings().hll_sparse_max_bytes);
  });
  call.LogAsSent();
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
    key.SetKeepingDeadline(Value(hll::Sketch::Dense(sketch->header(), registers.ranks())));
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
     .flags = kWrite | kDenyOom | kFast, .keys = kWritesKey, .prepare = HashElements,
     .handler = PfAdd,
     .summary = "Adds elements to a sketch. Answers 1 if the sketch changed, which a new visitor "
                "does not always cause."},
    {.name = "pfcount", .syntax = "key [key ...]", .arity = -2,
     .flags = kReadOnly, .keys = kReadsKeys, .handler = PfCount,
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
