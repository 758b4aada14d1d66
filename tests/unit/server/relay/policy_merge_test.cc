#include "server/relay/policy_merge.h"

#include <array>
#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "data/series/policy_text.h"
#include "support/reply.h"

namespace footfall::test {
namespace {

using series::StoredPolicies;
using testing::ElementsAre;

// One group's policies. What it hears from another goes through their text.
struct PolicyHolder {
  void Start(const Words& configuration, bool in_cluster = true) {
    std::vector<calendar::Policy> parsed;
    for (const std::string& line : configuration) parsed.push_back(*series::ParsePolicyLine(line));
    stored = *StoredPolicies::Decode(stored.Encode());
    stored.Configure(parsed, in_cluster);
  }
  void Set(const std::string& match, int keep_days, std::int64_t now_ms) {
    EXPECT_EQ(stored.Set(match, Words{"keep-days", std::to_string(keep_days)}), absl::OkStatus());
    relay::StampChange(stored, match, now_ms, salt);
  }
  void Remove(const std::string& match, std::int64_t now_ms) {
    if (stored.Remove(match)) relay::StampChange(stored, match, now_ms, salt);
  }
  StoredPolicies Told() const { return *StoredPolicies::Decode(relay::ForOthers(stored).Encode()); }
  void Hear(const PolicyHolder& other) { stored = relay::Merged(stored, other.Told()); }
  Words List() const {
    Words list;
    for (const auto& policy : stored.in_force)
      list.push_back(fmt::format("{} {}", policy.match, policy.keep_days.value_or(0)));
    return list;
  }

  StoredPolicies stored;
  std::uint64_t salt = 0;
};

void HearEachOther(std::array<PolicyHolder, 3>& groups) {
  for (int round = 0; round < 3; ++round) {
    for (PolicyHolder& group : groups) {
      for (const PolicyHolder& other : groups) group.Hear(other);
    }
  }
}

class PolicyMergeTest : public testing::Test {
 protected:
  void Exchange() {
    for (int round = 0; round < 2; ++round) {
      a_.Hear(b_);
      b_.Hear(a_);
    }
  }
  void ExpectBothToHave(const Words& list) {
    Exchange();
    EXPECT_EQ(a_.List(), list);
    EXPECT_EQ(b_.List(), list);
  }

  PolicyHolder a_;
  PolicyHolder b_;
};

TEST_F(PolicyMergeTest, ChangesAtTheSameTimeBothStayWithTheNarrowerFirst) {
  a_.Set("uv:shop*", 7, 1000);
  b_.Set("uv*", 30, 1000);
  ExpectBothToHave({"uv:shop* 7", "uv* 30"});
}

TEST_F(PolicyMergeTest, AChangeThatFollowsAnotherWinsWhateverTheClocksSay) {
  a_.Set("uv*", 30, 9'000'000);
  Exchange();
  b_.Set("uv*", 60, 1000);
  ExpectBothToHave({"uv* 60"});
  b_.Remove("uv*", 500);
  ExpectBothToHave({});
}

TEST_F(PolicyMergeTest, WhatGroupsHadOnTheirOwnStaysUntilThatGlobIsSet) {
  a_.Start({"uv* keep-days 30", "*x keep-days 1", "*y keep-days 2"});
  b_.Start({"uv* keep-days 90", "*y keep-days 2", "*x keep-days 1"});
  const std::string before = b_.stored.Encode();
  Exchange();
  EXPECT_EQ(b_.stored.Encode(), before);
  EXPECT_THAT(relay::DifferingGlobs(a_.stored, b_.stored), ElementsAre("uv*"));

  a_.Set("ads*", 5, 1000);
  Exchange();
  EXPECT_THAT(b_.List(), ElementsAre("uv* 90", "*y 2", "*x 1", "ads* 5"));
  a_.Set("uv*", 60, 2000);
  a_.Set("*x", 1, 3000);
  ExpectBothToHave({"uv* 60", "*x 1", "*y 2", "ads* 5"});
}

TEST_F(PolicyMergeTest, ARollingRestartWithAnEditDoesNotUndoALaterCommand) {
  for (const bool has_heard : {true, false}) {
    a_ = b_ = {};
    a_.Start({"uv* keep-days 30"});
    b_.Start({"uv* keep-days 30"});
    a_.Start({"uv* keep-days 40"});
    if (has_heard) ExpectBothToHave({"uv* 40"});
    a_.Set("uv*", 90, 1000);
    if (has_heard) Exchange();
    b_.Start({"uv* keep-days 40"});
    ExpectBothToHave({"uv* 90"});

    b_.Start({"uv* keep-days 30"});
    Exchange();
    a_.Start({"uv* keep-days 40"});  // Its file has yet to be edited.
    ExpectBothToHave({"uv* 30"});
  }
}

TEST_F(PolicyMergeTest, AnOlderSettingsFileUndoesNothing) {
  for (const bool has_heard : {true, false}) {
    a_ = b_ = {};
    b_.Start({"uv* keep-days 35"});
    for (const char* line : {"uv* keep-days 35", "uv* keep-days 7", "uv* keep-days 60"})
      a_.Start({line});
    a_.Set("uv*", 400, 1000);
    if (has_heard) Exchange();
    for (const char* line : {"uv* keep-days 7", "uv* keep-days 60"}) {
      b_.Start({line});
      ExpectBothToHave({"uv* 400"});
    }
    a_.Start({"uv* keep-days 7"});  // To go back is an edit.
    ExpectBothToHave({"uv* 7"});
  }
}

TEST_F(PolicyMergeTest, AnEditIsNotReplacedByAChangeThatFollowsAnotherEdit) {
  for (PolicyHolder* group : {&a_, &b_}) group->Start({"uv* keep-days 35"});
  a_.Start({"uv* keep-days 7"});
  a_.Set("uv*", 8, 1000);
  b_.Start({"uv* keep-days 400"});
  Exchange();
  EXPECT_THAT(a_.List(), ElementsAre("uv* 8"));
  EXPECT_THAT(b_.List(), ElementsAre("uv* 400"));
}

TEST_F(PolicyMergeTest, AGroupThatHasMissedManyChangesCatchesUp) {
  a_.Set("uv*", 1, 1000);
  Exchange();
  for (int days = 2; days <= 50; ++days) a_.Set("uv*", days, 1000);
  ExpectBothToHave({"uv* 50"});
}

TEST_F(PolicyMergeTest, NoChangeIsStampedAtTheCeiling) {
  a_.stored = *StoredPolicies::Decode("changed uv* 9000000000000000000 x");
  EXPECT_FALSE(relay::StampChange(a_.stored, "uv*", 1000));
}

TEST_F(PolicyMergeTest, AGroupThatHasLostItsDataImposesNothing) {
  a_.Start({"uv* keep-days 90"});
  b_.Start({"uv* keep-days 30"});
  Exchange();
  EXPECT_THAT(a_.List(), ElementsAre("uv* 90"));
}

TEST_F(PolicyMergeTest, AGroupThatHasAdoptedPoliciesKeepsThemAtItsNextStart) {
  a_.Start({"uv* keep-days 90"}, /*in_cluster=*/false);
  b_.Start({"uv* keep-days 1", "ads* keep-days 1"}, /*in_cluster=*/false);
  b_.stored = relay::Adopted(b_.stored, a_.Told());
  b_.Start({"uv* keep-days 1", "ads* keep-days 1"});
  ExpectBothToHave({"uv* 90"});
}

TEST_F(PolicyMergeTest, AStartOutsideAClusterDropsTheStamps) {
  a_.Set("uv*", 30, 1000);
  a_.Start({}, /*in_cluster=*/false);
  EXPECT_EQ(a_.stored.Encode(), "policy \"uv*\" time-zone UTC day-format %Y%m%d keep-days 30\n");
}

TEST_F(PolicyMergeTest, BadStampsAreRefused) {
  for (const char* text : {"changed uv* -1 x", "changed uv* 1", "changed uv* 1 x\nchanged uv* 2 x",
                           "ordered x", "ordered 9000000000000000001", "changed \"uv 1 x",
                           "changed uv* 1 x 2", "changed uv* 2 x y"}) {
    EXPECT_FALSE(StoredPolicies::Decode(text).ok()) << text;
  }
}

TEST_F(PolicyMergeTest, GroupsEndTheSameOnceTheirDisputesAreSettled) {
  const Words globs = {"*", "uv*", "uv:a*", "uv:a:b*", "*:b", "ads*", "*x*"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::array<PolicyHolder, 3> groups;
    for (PolicyHolder& group : groups) group.Start({"uv* keep-days 30", "ads* keep-days 9"});
    for (int step = 1; step <= 30; ++step) {
      PolicyHolder& group = groups[random() % groups.size()];
      const std::string& match = globs[random() % globs.size()];
      const auto now_ms = static_cast<std::int64_t>(random() % 20);
      group.salt = static_cast<std::uint64_t>(step);
      const auto action = random() % 5;
      if (action < 2) group.Set(match, step, now_ms);
      if (action == 2) group.Remove(match, now_ms);
      if (action > 2) group.Hear(groups[random() % groups.size()]);
    }
    HearEachOther(groups);
    for (const PolicyHolder& other : groups) {
      for (const std::string& match : relay::DifferingGlobs(groups[0].stored, other.stored)) {
        for (const PolicyHolder& rival : groups)
          relay::Overrule(groups[0].stored, rival.Told(), match);
        groups[0].Set(match, 99, 0);
      }
    }
    HearEachOther(groups);
    for (const PolicyHolder& group : groups) ASSERT_EQ(group.List(), groups[0].List()) << seed;
  }
}

}  // namespace
}  // namespace footfall::test
