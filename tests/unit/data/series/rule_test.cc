// A seeded mix of all that can happen to a series, with every read checked against a model.
#include <map>
#include <random>
#include <set>

#include <fmt/format.h>

#include "data/calendar/span.h"
#include "sketch/hll/stand_in.h"
#include "unit/data/series/standby.h"

namespace footfall::test {
namespace {

using calendar::Day;
using calendar::Days;
using calendar::Label;
using calendar::Span;
using calendar::Unit;

// Each visitor has a register to itself, so a sketch shows exactly who is in it.
using Visitor = std::uint16_t;
using VisitorSet = std::set<Visitor>;

// The model knows only what was accepted and what was deleted. To tell which days a period lacks it
// looks for their visitors in the keys themselves, so it shares nothing with the ledger.
class RuleTest : public StandbyTest, public testing::WithParamInterface<int> {
 protected:
  struct Model {
    std::string name;
    bool only_visits = false;
    std::map<Day, VisitorSet> accepted;  // Each visitor had one view.
    VisitorSet in_rows;                  // They came by UV.VISIT.
    std::set<Day> views_in_doubt;        // A deletion took other views than visitors.
  };

  void SetUp() override {
    UsePolicies({"uv* keep-days 5 keep-weeks 2 keep-months 1 all-time yes count-views yes"});
    configuration_ = settings_.series;
    SetTime("2026-11-07 20:00");
    RestartBoth();
  }

  // An evicted day's rows go into no roll-up, so without eviction more is asked of rows.
  bool evicts() const { return GetParam() <= 6; }
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  static std::string KeyOf(const Model& model, Span span) {
    std::string name = model.name;
    AppendSuffix(name, span, calendar::Spelling::kCompact);
    return name;
  }
  Span SomeSpan() {
    const Day day = today_ - Below(Below(2) == 0 ? 6 : 40);
    const Span spans[] = {{Unit::kDay, day},
                          {Unit::kDay, day},
                          {Unit::kWeek, day},
                          {Unit::kMonth, day},
                          calendar::kAllTime};
    return spans[Below(Below(2) == 0 ? 2 : 5)];
  }
  Days SomeDays() {
    const Day start = today_ - Below(Below(2) == 0 ? 8 : 60);
    const int length = Below(3) * Below(12);
    return {Around(start, static_cast<Unit>(Below(3))).first,
            Around(start + length, static_cast<Unit>(Below(3))).last};
  }

  // Past its deadline too.
  bool IsIn(const std::string& key_name, Visitor visitor) {
    keyspace::Keyspace& keyspace = server_->services().keyspace;
    const keyspace::KeyHandle key =
        keyspace::Database(keyspace, 0, {}).AsStored().Open(keyspace.MakeKey(key_name));
    return key.exists() && key.value().sketch()->RankAt(visitor) != 0;
  }
  // In the keys of that day and of its roll-ups that are `wanted`.
  bool IsHeld(const Model& model, Day day, Visitor visitor,
              const std::function<bool(Span)>& wanted) {
    return std::ranges::any_of(
        std::array<Span, 4>{
            {{Unit::kDay, day}, {Unit::kWeek, day}, {Unit::kMonth, day}, calendar::kAllTime}},
        [&](Span span) { return wanted(span) && IsIn(KeyOf(model, span), visitor); });
  }

  void Add(Model& model, bool as_application) {
    const Day day = today_ - (Below(3) == 0 ? Below(as_application ? 8 : 50) : 0);
    const std::string key = KeyOf(model, {Unit::kDay, day});
    Words command = as_application ? Words{"PFADD", key}
                                   : Words{"UV.ADD", model.name, day == today_ ? "*" : Label(day)};
    VisitorSet visitors;
    for (int count = 1 + Below(4); count > 0; --count) {
      const auto element = hll::StandIn({*visitors.insert(++last_visitor_).first, 1});
      command.emplace_back(element.data(), element.size());
    }
    const Reply reply = client_->RunWords(command);
    if (reply.text.starts_with("LATE")) return;
    ASSERT_NE(reply.type, '-') << reply.text;
    if (as_application) Run(fmt::format("INCRBY p{} {}", key.substr(1), visitors.size()));
    model.accepted[day].merge(visitors);
  }

  void Visit(Model& model) {
    const Day day = today_ - (Below(3) == 0 ? Below(50) : 0);
    const Visitor visitor = ++last_visitor_;
    const auto element = hll::StandIn({visitor, 1});
    const Reply reply = client_->RunWords({"UV.VISIT",
                                           model.name,
                                           Label(day),
                                           {element.data(), element.size()},
                                           "side",
                                           visitor % 2 == 0 ? "even" : "odd"});
    if (reply.text.starts_with("LATE")) return;
    ASSERT_EQ(reply, Ok());
    model.accepted[day].insert(visitor);
    model.in_rows.insert(visitor);
  }

  void DeleteKey(Model& model) {
    const Span span = SomeSpan();
    const std::string key = KeyOf(model, span);
    const std::string views_key = "p" + key.substr(1);
    const Reply views = Run(fmt::format("MGET {} {}", key, views_key)).elements.at(1);
    std::size_t deleted = 0;
    for (auto& [day, visitors] : model.accepted) {
      if (!span.days().Contains(day)) continue;
      deleted += std::erase_if(visitors, [&, day = day](Visitor visitor) {
        return IsIn(key, visitor) && !IsHeld(model, day, visitor, [&](Span other) {
                 return other.number() != span.number();
               });
      });
      if (!span.is_day()) model.views_in_doubt.insert(day);
    }
    if (span.is_day() &&
        (views.text != std::to_string(deleted) || !model.accepted[span.day].empty()))
      model.views_in_doubt.insert(span.day);
    Run(Below(2) == 0 ? fmt::format("DEL {} {}", key, views_key)
                      : fmt::format("UNLINK {} {}", views_key, key));
  }

  void DeletePeriod(Model& model) {
    const bool all = Below(4) == 0;
    const Days days = all ? calendar::kAllTime.days() : SomeDays();
    const Reply reply = Run(fmt::format("UV.DEL {} {}", model.name,
                                        all ? "all" : Label(days.first) + ".." + Label(days.last)));
    if (!all && reply.text.find("have gone into") != std::string::npos) return;
    ASSERT_EQ(reply.type, ':') << reply.text;
    std::erase_if(model.accepted, [&](const auto& each) { return days.Contains(each.first); });
    std::erase_if(model.views_in_doubt, [&](Day day) { return days.Contains(day); });
  }

  void Evict() {
    constexpr const char* kPolicies[] = {"volatile-ttl", "allkeys-lru", "allkeys-random"};
    Run(fmt::format("CONFIG SET maxmemory-policy {} maxmemory {}", kPolicies[Below(3)],
                    server_->services().keyspace.allocated_bytes() - Below(400)));
    Run("CONFIG SET maxmemory 0");
  }

  void ChangePolicy() {
    const auto some = [&](int most) {
      return Below(3) == 0 ? "none" : std::to_string(1 + Below(most));
    };
    EXPECT_EQ(
        Run(fmt::format("UV.POLICY SET uv* keep-days {} keep-weeks {} keep-months {} all-time {}",
                        1 + Below(12), some(5), some(2), Below(4) == 0 ? "no" : "yes")),
        Ok());
    if (Below(2) == 0) Run("UV.POLICY APPLY uv*");
  }

  void TakeStep(Model& model) {
    const int choice = Below(100);
    if (choice < 55 && (model.only_visits || choice >= 45)) {
      Visit(model);
    } else if (choice < 55) {
      Add(model, /*as_application=*/choice < 20);
    } else if (choice < 75) {
      ++today_;
      clock_.Advance(24h);
      if (Below(3) != 0) server_->ExpireKeys();
    } else if (choice < 81) {
      Run(fmt::format("EXPIRE {}{} {}", Below(3) == 0 ? 'p' : 'u',
                      KeyOf(model, SomeSpan()).substr(1), 1 + Below(200'000)));
    } else if (choice < 85) {
      if (evicts()) Evict();
    } else if (choice < 88) {
      DeleteKey(model);
    } else if (choice < 91) {
      DeletePeriod(model);
    } else if (choice < 94) {
      ChangePolicy();
    } else if (choice < 95) {
      const std::string name = model.name + "x";
      if (Run(fmt::format("UV.RENAME {} {}", model.name, name)) == Ok()) model.name = name;
    } else {
      settings_.series = Below(2) == 0 ? configuration_ : std::vector<calendar::Policy>();
      if (choice >= 98) {
        auto disk = standby_->Promote();
        server_.reset();
        disk_ = std::move(disk);
      }
      RestartBoth();
    }
  }

  void CheckRows(const Model& model, const std::string& query, const VisitorSet& held,
                 bool lacks_days) {
    const std::string line = "UV.COUNT " + query + " WHERE side odd";
    const Reply count = Run(line);
    EXPECT_EQ(standby_->CatchUp().Run(line), count);
    if (lacks_days) {
      EXPECT_THAT(count.text, testing::StartsWith("EXPIRED"));
    } else if (!std::ranges::includes(model.in_rows, held)) {
      EXPECT_THAT(count.text, testing::StartsWith("INCOMPLETE"));
    } else if ((model.only_visits && !evicts()) || count.type != '-') {
      hll::Sketch odd;
      for (const Visitor visitor : held) {
        if (visitor % 2 == 1) odd.Raise({visitor, 1}, 0);
      }
      EXPECT_EQ(count, held.empty() ? Null() : Integer(static_cast<std::int64_t>(odd.Count())));
      with_rows_ += held.empty() ? 0 : 1;
    }
  }

  void CheckRead(const Model& model) {
    const bool all = Below(6) == 0;
    const Days days = all ? calendar::kAllTime.days() : SomeDays();
    const std::string query =
        model.name + (all ? " all" : " " + Label(days.first) + ".." + Label(days.last));
    SCOPED_TRACE(query + " on " + Label(today_));
    hll::Sketch held;
    VisitorSet held_visitors;
    std::size_t views = 0;
    Words lacking;
    for (const auto& [day, visitors] : model.accepted) {
      if (!days.Contains(day)) continue;
      for (const Visitor visitor : visitors) {
        ++views;
        if (IsHeld(model, day, visitor, [&](Span span) { return days.Contains(span.days()); })) {
          held.Raise({visitor, 1}, 0);
          held_visitors.insert(visitor);
        } else if (lacking.empty() || lacking.back() != Label(day)) {
          lacking.push_back(Label(day));
        }
      }
    }

    const Reply report = Run("UV.REPORT " + query);
    EXPECT_EQ(standby_->CatchUp().Run("UV.REPORT " + query), report);
    EXPECT_EQ(report.elements.at(1),
              held.Count() == 0 ? Null() : Integer(static_cast<std::int64_t>(held.Count())));
    EXPECT_EQ(report.elements.at(17).strings(), lacking);
    const Words missing = report.elements.at(15).strings();
    for (Day day = days.first; !all && day <= std::min(days.last, today_); ++day) {
      const bool has_visitors = model.accepted.contains(day) && !model.accepted.at(day).empty();
      EXPECT_EQ(std::ranges::count(missing, Label(day)), has_visitors ? 0 : 1) << day;
    }

    CheckRows(model, query, held_visitors, /*lacks_days=*/!lacking.empty());

    const Reply count = Run("UV.COUNT " + query);
    ++(lacking.empty() ? whole_ : refused_);
    EXPECT_TRUE(lacking.empty() ? count == report.elements.at(1)
                                : count.text.starts_with("EXPIRED"));
    if (!lacking.empty() || report.elements.at(7) == Null() ||
        std::ranges::any_of(model.views_in_doubt, [&](Day day) { return days.Contains(day); }))
      return;
    ++with_views_;
    EXPECT_EQ(report.elements.at(7).integer(), views);
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  std::vector<calendar::Policy> configuration_;
  Day today_{2026, 11, 7};
  Visitor last_visitor_ = 0;
  int whole_ = 0;
  int refused_ = 0;
  int with_views_ = 0;
  int with_rows_ = 0;
};

TEST_P(RuleTest, EveryReadIsRightOrNamesExactlyTheDaysThatItLacks) {
  std::array<Model, 3> models = {{{"uv:{a}"}, {"uv:b"}, {.name = "uv:c", .only_visits = true}}};
  for (int step = 0; step < 1200 / kThinning && !HasFailure(); ++step) {
    TakeStep(models[Below(3)]);
    for (const Model& model : models) CheckRead(model);
  }
  EXPECT_GT(whole_, 400 / kThinning);
  EXPECT_GT(refused_, 200 / kThinning);
  EXPECT_GT(with_rows_, 40 / kThinning);
  EXPECT_GT(with_views_, 100 / kThinning);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RuleTest, testing::Range(1, 10));

}  // namespace
}  // namespace footfall::test
