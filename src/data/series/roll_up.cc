#include "data/series/roll_up.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/deposit.h"
#include "data/series/key_finder.h"

namespace footfall::series {
namespace {

using keyspace::Context;
using keyspace::Database;

// The passing of one day to the roll-ups that are kept.
class Handover {
 public:
  Handover(Database database, Database as_stored, const Series& series, Day day, Day today)
      : database_(database),
        as_stored_(as_stored),
        series_(series),
        day_(day),
        roll_ups_(series.KeptRollUps(day, today)) {}

  bool is_needed() const { return !roll_ups_.empty(); }

  absl::Status PassVisitors(std::string_view day_name, const keyspace::SketchList& sketch,
                            std::size_t sparse_max_bytes) const {
    Deposit deposit(database_, series_, roll_ups_);
    FOOTFALL_RETURN_IF_ERROR(deposit.CheckSketches());
    deposit.ChangeSketches([&](keyspace::KeyHandle& key, bool /*is_new*/) {
      key.Modify([&](keyspace::Value& value) {
        value.sketch()->Merge(sketch.sketches(), sparse_max_bytes);
      });
      database_.Log({"PFMERGE", key.name(), day_name});
    });
    if (series_.policy().count_views) TakeViews();
    return absl::OkStatus();
  }

  absl::Status PassViews(std::int64_t views) const {
    Deposit deposit(database_, series_, roll_ups_);
    FOOTFALL_RETURN_IF_ERROR(deposit.CheckViews(views));
    deposit.AddViews();
    return absl::OkStatus();
  }

 private:
  // Whatever their deadline, since an application's INCR gives them none.
  void TakeViews() const {
    KeyFinder finder(as_stored_, series_.Prefix(Measure::kViews));
    for (const Spelling spelling : kSpellings) {
      keyspace::KeyHandle key = finder.Open({Unit::kDay, day_}, spelling);
      const std::optional<std::int64_t> views =
          key.exists() ? key.value().ToInteger() : std::nullopt;
      if (!views || !PassViews(*views).ok()) continue;
      database_.Log({"DEL", key.name()});
      key.Remove();
    }
  }

  Database database_;
  Database as_stored_;  // Its look-ups expire nothing, so one handover never starts another.
  const Series& series_;
  Day day_;
  Spans roll_ups_;
};

class RollUp final : public keyspace::ExpiryHook {
 public:
  RollUp(keyspace::Keyspace& keyspace, Policies policies)
      : keyspace_(keyspace), policies_(policies.begin(), policies.end()) {}

  bool MayWant(std::string_view name) const override {
    const auto split = Split(name);
    return split && split->span.is_day() && PolicyWithRollUps(split->prefix) != nullptr;
  }

  Verdict Inherit(const keyspace::Entry& entry, int index, const Context& context) override {
    const auto split = Split(entry.name());
    if (!split || !split->span.is_day()) return Verdict::kUnwanted;
    Context terms = context;
    const Database database(keyspace_, index, terms);
    terms.expiry_ms = 0;
    const Database as_stored(keyspace_, index, terms);

    const std::optional<std::int64_t> views = entry.value().ToInteger();
    const std::optional<std::string> name =
        views ? OwnerOfViews(as_stored, *split) : std::string{split->prefix};
    if (!name) return Verdict::kUnwanted;
    const Series series(*name, policies_);
    const Handover handover(database, as_stored, series, split->span.day,
                            series.policy().zone.DayAt(context.now_ms));
    keyspace::SketchList sketch;
    if (!handover.is_needed() || (!views && !sketch.Add(entry.value()).ok())) {
      return Verdict::kUnwanted;
    }

    const absl::Status status =
        views ? handover.PassViews(*views)
              : handover.PassVisitors(entry.name(), sketch, keyspace_.sparse_max_bytes());
    if (status.ok()) return Verdict::kInherited;
    spdlog::warn("{} is kept without a deadline, as {} cannot take what it holds",
                 Quoted(entry.name()), Quoted(Message(status)));
    return Verdict::kCannotInherit;
  }

  void ExpireRelated(std::span<const keyspace::Key> keys, int index,
                     const Context& context) override {
    Database database(keyspace_, index, context);
    for (const keyspace::Key& key : keys) {
      const auto split = Split(key.name);
      if (!split) continue;
      if (split->span.is_day()) {
        if (keys.size() > 1) database.RemoveIfExpired(key);
        continue;
      }
      const calendar::Policy* policy = PolicyWithRollUps(split->prefix);
      if (policy == nullptr) continue;
      // Of all time, only the day that was let go last can still be waiting.
      const Day last_gone = policy->zone.DayAt(context.now_ms) - policy->keep_days.value_or(0) - 1;
      const Days days = split->span.unit ? Around(split->span.day, *split->span.unit)
                                         : Days{last_gone, last_gone};
      KeyFinder finder(database, std::string{split->prefix});
      for (Day day = days.first; day <= days.last; ++day) finder.RemoveIfExpired(day);
    }
  }

 private:
  std::optional<calendar::SplitName> Split(std::string_view name) const {
    if (name.size() > kMaxNameBytes + kMaxSuffixBytes) return std::nullopt;
    // In a cluster, the days of a series without a hash tag are on different nodes.
    if (keyspace_.is_clustered() && keyspace::HashTagOf(name).empty()) return std::nullopt;
    return calendar::SplitKeyName(name);
  }

  // That of the visitors under `prefix`, or else of the views there. Null if neither has roll-ups.
  const calendar::Policy* PolicyWithRollUps(std::string_view prefix) const {
    if (const auto& own = calendar::PolicyFor(prefix, policies_); own.rolls_up()) return &own;
    for (const std::string& name : SeriesWithViewsAt(prefix, policies_)) {
      if (const auto& owners = calendar::PolicyFor(name, policies_); owners.rolls_up())
        return &owners;
    }
    return nullptr;
  }

  // Where the name fits several series, it is the one that has visitors on that day.
  std::optional<std::string> OwnerOfViews(Database as_stored,
                                          const calendar::SplitName& views) const {
    const Names names = SeriesWithViewsAt(views.prefix, policies_);
    if (names.empty()) return std::nullopt;
    const auto owner = std::ranges::find_if(names, [&](const std::string& name) {
      return KeyFinder(as_stored, name).HasDay(views.span.day);
    });
    return owner != names.end() ? *owner : names.back();
  }

  keyspace::Keyspace& keyspace_;
  const std::vector<calendar::Policy> policies_;
};

}  // namespace

std::unique_ptr<keyspace::ExpiryHook> MakeRollUp(keyspace::Keyspace& keyspace, Policies policies) {
  if (std::ranges::none_of(policies, &calendar::Policy::rolls_up)) return nullptr;
  return std::make_unique<RollUp>(keyspace, policies);
}

}  // namespace footfall::series
