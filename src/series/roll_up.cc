#include "series/roll_up.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "keyspace/sketch_list.h"
#include "series/deposit.h"
#include "series/key_finder.h"
#include "storage/tracking.h"

namespace footfall::series {
namespace {

using calendar::SplitKeyName;
using keyspace::Context;
using keyspace::Database;

class RollUp final : public keyspace::Heir {
 public:
  RollUp(keyspace::Keyspace& keyspace, const config::LiveSettings& settings)
      : keyspace_(keyspace), settings_(settings), policies_(settings.Get()->series) {}

  bool MayWant(std::string_view name) const override {
    const auto split = SplitKeyName(name);
    return split && split->span.is_day() && PolicyOf(split->prefix) != nullptr;
  }

  Verdict Inherit(const keyspace::Entry& entry, int database, const Context& context) override {
    const auto split = SplitKeyName(entry.name());
    if (!split || !split->span.is_day()) return Verdict::kUnwanted;
    const std::optional<std::int64_t> views = entry.value().ToInteger();
    const std::optional<std::string> name =
        views ? SeriesWithViewsAt(split->prefix, policies_) : std::string{split->prefix};
    if (!name) return Verdict::kUnwanted;
    const Series series(*name, policies_);
    const Day day = split->span.day;
    const Spans roll_ups = series.KeptRollUps(day, series.policy().zone.DayAt(context.now_ms));
    keyspace::SketchList sketch;
    if (roll_ups.empty() || (!views && !sketch.Add(entry.value()).ok())) return Verdict::kUnwanted;

    const auto settings = settings_.Get();
    Context terms = context;
    terms.tracking = storage::TrackingFor(settings->maxmemory_policy);
    const Step step{{keyspace_, database, terms}, series, roll_ups};
    const absl::Status status =
        views ? step.PassViews(*views)
              : step.PassVisitors(entry.name(), sketch, settings->hll_sparse_max_bytes);
    if (!status.ok()) {
      spdlog::warn("{} is kept without a deadline, as {} cannot take what it holds",
                   Quoted(entry.name()), Quoted(Message(status)));
      return Verdict::kCannotInherit;
    }
    if (!views && series.policy().count_views) step.TakeViewsOf(day);
    return Verdict::kInherited;
  }

  void Settle(std::span<const keyspace::Key> keys, int index, const Context& context) override {
    Database database(keyspace_, index, context);
    for (const keyspace::Key& key : keys) {
      const auto split = SplitKeyName(key.name);
      if (!split) continue;
      if (!split->span.is_day()) {
        RemoveExpiredDays(database, *split, context.now_ms);
      } else if (keys.size() > 1) {
        database.Open(key);
      }
    }
  }

 private:
  // The passing of one day.
  struct Step {
    absl::Status PassVisitors(std::string_view day_name, const keyspace::SketchList& sketch,
                              std::size_t sparse_max_bytes) const {
      Deposit deposit(database, series, roll_ups);
      FOOTFALL_RETURN_IF_ERROR(deposit.CheckSketches());
      deposit.ChangeSketches([&](keyspace::KeyHandle& key, bool /*is_new*/) {
        key.Modify([&](keyspace::Value& value) {
          value.sketch()->Merge(sketch.sketches(), sparse_max_bytes);
        });
        database.Log({"PFMERGE", key.name(), day_name});
      });
      return absl::OkStatus();
    }

    absl::Status PassViews(std::int64_t views) const {
      Deposit deposit(database, series, roll_ups);
      FOOTFALL_RETURN_IF_ERROR(deposit.CheckViews(views));
      deposit.AddViews();
      return absl::OkStatus();
    }

    // Whatever their deadline, since an application's INCR gives them none. Views that have expired
    // pass by themselves as they are looked up.
    void TakeViewsOf(Day day) const {
      KeyFinder finder(database, series.Prefix(Measure::kViews));
      for (const Spelling spelling : kSpellings) {
        keyspace::KeyHandle key = finder.Open({Unit::kDay, day}, spelling);
        const std::optional<std::int64_t> views =
            key.exists() ? key.value().ToInteger() : std::nullopt;
        if (!views || !PassViews(*views).ok()) continue;
        database.Log({"DEL", key.name()});
        key.Remove();
      }
    }

    Database database;
    const Series& series;
    const Spans& roll_ups;
  };

  // That of the visitors or the views under `prefix`. Null unless it has roll-ups.
  const calendar::Policy* PolicyOf(std::string_view prefix) const {
    const std::optional<std::string> owner = SeriesWithViewsAt(prefix, policies_);
    for (const std::string_view name : {owner ? *owner : prefix, prefix}) {
      const calendar::Policy& policy = calendar::PolicyFor(name, policies_);
      if (policy.rolls_up()) return &policy;
    }
    return nullptr;
  }

  void RemoveExpiredDays(Database database, const calendar::SplitName& roll_up,
                         std::int64_t now_ms) const {
    const calendar::Policy* policy = PolicyOf(roll_up.prefix);
    if (policy == nullptr) return;
    // Of all time, only the day that was let go last can still be waiting.
    const Day last_gone = policy->zone.DayAt(now_ms) - policy->keep_days.value_or(0) - 1;
    const Days days = roll_up.span.unit ? Around(roll_up.span.day, *roll_up.span.unit)
                                        : Days{last_gone, last_gone};
    KeyFinder finder(database, std::string{roll_up.prefix});
    for (Day day = days.first; day <= days.last; ++day) {
      for (const Spelling spelling : kSpellings) finder.Open({Unit::kDay, day}, spelling);
    }
  }

  keyspace::Keyspace& keyspace_;
  const config::LiveSettings& settings_;
  const std::vector<calendar::Policy> policies_;
};

}  // namespace

std::unique_ptr<keyspace::Heir> MakeRollUp(keyspace::Keyspace& keyspace,
                                           const config::LiveSettings& settings) {
  if (std::ranges::none_of(settings.Get()->series, &calendar::Policy::rolls_up)) return nullptr;
  return std::make_unique<RollUp>(keyspace, settings);
}

}  // namespace footfall::series
