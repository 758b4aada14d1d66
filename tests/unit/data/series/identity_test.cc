// The policy keys identity and id-key-file.
#include <fmt/format.h>

#include "sketch/fine/id_key.h"
#include "sketch/hll/redis_bytes.h"
#include "unit/data/series/standby.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class IdentityTest : public StandbyTest {
 protected:
  static constexpr std::string_view kKey = "6b65792d6b65792d6b65792d6b65792d";

  void SetUp() override {
    Configure(kKey);
    RestartBoth();
  }

  // With no digits, the configuration has no key.
  void Configure(std::string_view digits, std::string_view plain_keys = "keep-days 9") {
    UsePolicies({digits.empty() ? "keyed* keep-days 8" : "keyed* keep-days 9 id-key-file a/file",
                 "cookie* identity cookie-v2", "user* identity user-id",
                 fmt::format("plain* {}", plain_keys)});
    for (calendar::Policy& policy : settings_.series) {
      if (!policy.id_key_file.empty())
        policy.id_key = std::make_shared<fine::IdKey>(fine::IdKey::Parse(digits).value());
    }
  }

  // How many of those ids would leave the key's sketch as it is, and so seem to be in it.
  int CountSuspects(const std::string& key, int first_id, int count) {
    const hll::Sketch sketch = hll::Decode(Run("GET " + key).text).value();
    int suspects = 0;
    for (int id = first_id; id < first_id + count; ++id)
      suspects += sketch.Covers(hll::Hash(std::to_string(id))) ? 1 : 0;
    return suspects;
  }
};

TEST_F(IdentityTest, WithAKeyASketchCannotBeTestedForAKnownId) {
  Run("UV.POLICY SET keyed:fine precision high");
  for (const std::string series : {"plain", "keyed", "keyed:fine"}) {
    for (int id = 0; id < 162; ++id) {
      const std::string starts[] = {"UV.ADD " + series + " *", "UV.VISIT " + series + " *",
                                    "PFADD " + series + ":20261107"};
      for (int way = id % 3; way < 3; ++way) Run(fmt::format("{} {}", starts[way], id));
    }
    const bool has_key = series != "plain";
    EXPECT_NEAR(CountSuspects(series + ":20261107", 0, 162), has_key ? 1 : 162, has_key ? 4 : 0);
    EXPECT_NEAR(static_cast<double>(Run("UV.COUNT " + series + " today").integer()), 162, 3);
  }
  const Reply bytes = Run("GET keyed:20261107");
  EXPECT_EQ(Run("GET keyed:fine:20261107"), bytes);
  EXPECT_EQ(standby_->CatchUp().Run("GET keyed:20261107"), bytes);
  RestartBoth();
  EXPECT_EQ(Ask("PFADD keyed:20261107 1 2 3"), "0");
  EXPECT_EQ(Ask("UV.COUNT keyed:fine today"), "162");
}

TEST_F(IdentityTest, TheDataHoldOnlyTheKeysFingerprint) {
  Run("UV.ADD keyed * ann");
  const std::string fingerprint = fine::IdKey::Parse(kKey)->fingerprint();
  EXPECT_EQ(Ask("UV.INFO keyed", "id-key-fingerprint"), '"' + fingerprint + '"');
  std::string all = Run("UV.DUMP keyed 2026-11-07").text + Ask("UV.POLICY LIST");
  for (const auto& [name, value] : ContentsOf(*server_)) all += value;
  EXPECT_THAT(all, HasSubstr("id-key-fingerprint \"" + fingerprint));
  for (const std::string_view secret : {kKey, {"key-key-"}, {"a/file"}})
    EXPECT_THAT(all, Not(HasSubstr(secret)));
  EXPECT_THAT(ErrorOf("UV.POLICY SET keyed* id-key-file none"), HasSubstr("only in the conf"));
  EXPECT_THAT(ErrorOf("UV.POLICY DEL keyed*"), HasSubstr("take id-key-file out"));
  EXPECT_THAT(ErrorOf("UV.POLICY SET other id-key-fingerprint 00"), HasSubstr("has no key"));
}

TEST_F(IdentityTest, AServerThatLacksTheKeyReadsAndRefusesToWrite) {
  Run("PFADD keyed:20261107 ann");
  Configure("");
  Restart();
  EXPECT_EQ(Ask("UV.INFO keyed", "keep-days"), "8");
  EXPECT_EQ(Ask("UV.COUNT keyed today"), "1");
  for (const char* line : {"UV.ADD keyed * bob", "UV.VISIT keyed:new * bob", "PFADD keyed:all bob",
                           "PFADD keyed:20261107 bob"})
    EXPECT_THAT(ErrorOf(line), testing::MatchesRegex("IDENTITY .* lacks the id key .*")) << line;
  EXPECT_EQ(Ask("PFADD plain:20261107 bob"), "1");
  EXPECT_THAT(ErrorOf("UV.POLICY DEL keyed*"), HasSubstr("start a new series"));

  Configure(kKey);
  Restart();
  EXPECT_EQ(Ask("PFADD keyed:20261107 ann"), "0");
}

TEST_F(IdentityTest, ASeriesWithDataKeepsItsLabelAndItsKey) {
  for (const char* series : {"keyed", "cookie", "plain"})
    Run(fmt::format("UV.ADD {} * ann", series));
  for (const char* line : {"UV.POLICY SET cookie* identity cookie-v3",
                           "UV.POLICY SET cookie identity none", "UV.POLICY DEL cookie*"})
    EXPECT_THAT(ErrorOf(line), HasSubstr("start a new series")) << line;
  EXPECT_EQ(Run("UV.POLICY SET user* identity account"), Ok());
  EXPECT_EQ(Run("UV.POLICY SET plain* identity address"), Ok());
  EXPECT_THAT(ErrorOf("UV.POLICY SET user* identity 'a b'"), HasSubstr("letters, digits"));

  Configure(std::string(32, 'f'));
  EXPECT_THAT(StartError(), HasSubstr(R"("keyed" has been counted with no identity and id key)"));
  Configure(kKey, "id-key-file a/file");
  EXPECT_THAT(StartError(), HasSubstr(R"("plain" has been counted with identity address and no)"));
  Configure(kKey, "keep-days 20");
  Restart();
  EXPECT_EQ(Ask("UV.INFO plain", "identity"), R"("address")");
  Run("UV.DEL cookie all");
  EXPECT_EQ(Run("UV.POLICY SET cookie* identity cookie-v3"), Ok());
}

TEST_F(IdentityTest, NoReadJoinsTwoLabelsOrTwoKeys) {
  for (const char* series : {"keyed", "keyed:2", "cookie", "user", "plain"})
    Run(fmt::format("UV.ADD {} * ann", series));
  for (const char* line : {"UV.COUNT cookie user today", "UV.REPORT cookie plain user today",
                           "UV.TREND keyed plain 7d DAY", "UV.SKETCH keyed cookie today",
                           "UV.OVERLAP cookie today user today"})
    EXPECT_THAT(ErrorOf(line), StartsWith("IDENTITY")) << line;
  EXPECT_EQ(Ask("UV.COUNT cookie plain today"), "1");
  EXPECT_EQ(Ask("UV.COUNT keyed keyed:2 today"), "1");
  EXPECT_EQ(Run("UV.TOP * today").elements.size(), 5);
  EXPECT_EQ(Ask("PFCOUNT keyed:20261107 cookie:20261107 user:20261107"), "2");
  EXPECT_EQ(Run("PFMERGE keyed:20261107 user:20261107"), Ok());
}

TEST_F(IdentityTest, VisitorsGoOnlyIntoASeriesThatKeepsTheirIdentity) {
  const Words all = {"keyed", "cookie", "user", "plain"};
  for (const std::string& from : all) {
    for (const std::string& to : all) {
      SCOPED_TRACE(fmt::format("{} to {}", from, to));
      Run("FLUSHALL");
      Run(fmt::format("UV.ADD {} * ann", from));
      const Words moves[] = {
          {"UV.MERGE", to + ":1", "*", Run(fmt::format("UV.SKETCH {} today", from)).text},
          {"UV.MERGE", to + ":2", "*", Run(fmt::format("UV.SKETCH {} today FULL", from)).text},
          {"UV.RESTORE", to + ":3", Run(fmt::format("UV.DUMP {} 2026-11-07", from)).text},
          {"UV.RENAME", from, to + ":4"}};
      const bool fits = from == to || (from == "plain" && to != "keyed");
      for (const Words& move : moves) {
        const Reply reply = client_->RunWords(move);
        EXPECT_EQ(reply.type == '-', !fits) << move[0];
        EXPECT_EQ(reply.text.starts_with("IDENTITY"), !fits) << reply;
      }
    }
  }
}

}  // namespace
}  // namespace footfall::test
