#include <random>

#include "unit/server/acl/fixture.h"

namespace footfall::acl {
namespace {

using RulesTest = AclFixture;

TEST_F(RulesTest, ANewUserMayDoNothing) {
  ASSERT_EQ(Set("ann", ""), "");
  const User ann = *users().Find("ann");
  EXPECT_EQ(ann.Describe(), "user ann off sanitize-payload resetchannels -@all");
  EXPECT_EQ(Runnable(ann), Names{});
  EXPECT_FALSE(ann.MayAccess("k", Access::kAny));
  EXPECT_FALSE(ann.MayUseChannel("c"));
}

TEST_F(RulesTest, OnlyAUserWhoIsOnLogsIn) {
  With(">abc");
  EXPECT_FALSE(LogsIn("u", "abc"));
  Set("u", "ON");
  EXPECT_TRUE(LogsIn("u", "abc"));
  EXPECT_FALSE(LogsIn("U", "abc"));
  Set("u", "off");
  EXPECT_FALSE(LogsIn("u", "abc"));
}

TEST_F(RulesTest, PasswordsComeAndGoInClearOrHashed) {
  EXPECT_EQ(With("on >abc >abc #" + kHashOfAbc).password_hashes(), Names{kHashOfAbc});
  Set("u", R"(">x\x00y")");
  EXPECT_TRUE(LogsIn("u", "abc"));
  EXPECT_TRUE(LogsIn("u", {"x\0y", 3}));
  EXPECT_FALSE(LogsIn("u", "x"));
  EXPECT_FALSE(LogsIn("u", kHashOfAbc));
  EXPECT_EQ(With(">abc <abc").password_hashes(), Names{});
  EXPECT_EQ(With(">abc !" + kHashOfAbc).password_hashes(), Names{});
}

TEST_F(RulesTest, OnlyNopassAcceptsAnyPassword) {
  EXPECT_FALSE(With("on >abc nopass").has_password());
  EXPECT_TRUE(LogsIn("u", "anything"));
  for (const char* rules : {"on", "on nopass resetpass", "on nopass >abc", "on >abc <abc"}) {
    EXPECT_TRUE(With(rules).has_password()) << rules;
    EXPECT_FALSE(LogsIn("u", "")) << rules;
  }
}

TEST_F(RulesTest, KeyPatternsGiveReadingAndWritingApart) {
  const User user = With("~both:* %R~r:* %w~w:* %R~merged %W~merged %R~split* %W~*split");
  const auto rights = [&](std::string_view key) {
    return std::vector{user.MayAccess(key, Access::kAny), user.MayAccess(key, Access::kRead),
                       user.MayAccess(key, Access::kWrite),
                       user.MayAccess(key, Access::kReadWrite)};
  };
  EXPECT_EQ(rights("both:1"), (std::vector{true, true, true, true}));
  EXPECT_EQ(rights("r:1"), (std::vector{true, true, false, false}));
  EXPECT_EQ(rights("w:1"), (std::vector{true, false, true, false}));
  EXPECT_EQ(rights("merged"), (std::vector{true, true, true, true}));
  EXPECT_EQ(rights("split"), (std::vector{true, true, true, false}));
  EXPECT_EQ(rights("BOTH:1"), (std::vector{false, false, false, false}));
  EXPECT_TRUE(With("allkeys").MayAccess("", Access::kReadWrite));
  EXPECT_FALSE(With("allkeys resetkeys").MayAccess("k", Access::kAny));
}

TEST_F(RulesTest, ChannelsMatchButPatternsMustBeEqual) {
  const User user = With("&news.?");
  EXPECT_TRUE(user.MayUseChannel("news.1"));
  EXPECT_FALSE(user.MayUseChannel("news.10"));
  EXPECT_TRUE(user.MayUsePattern("news.?"));
  EXPECT_FALSE(user.MayUsePattern("news.*"));
  EXPECT_TRUE(With("allchannels").MayUsePattern("news.*"));
  EXPECT_FALSE(With("allchannels resetchannels").MayUseChannel("news.1"));
}

TEST_F(RulesTest, LaterCommandRulesOverrideEarlierOnes) {
  EXPECT_EQ(Runnable(With("+GET")), Names{"get"});
  EXPECT_EQ(Runnable(With("+@write -@string")), Names{"pfadd"});
  EXPECT_EQ(Runnable(With("-@string +@write")), (Names{"getex", "pfadd"}));
  EXPECT_EQ(Runnable(With("+@string -get")), Names{"getex"});
  EXPECT_EQ(Runnable(With("+client -client|list")), (Names{"client", "client|id"}));
  EXPECT_EQ(Runnable(With("+client -@admin")), (Names{"client", "client|id"}));
  EXPECT_EQ(Runnable(With("+client|id")), Names{"client|id"});
  EXPECT_EQ(Runnable(With("+client|id -client")), Names{});
  EXPECT_EQ(Runnable(With("allcommands nocommands")), Names{});
}

TEST_F(RulesTest, AFirstArgumentIsAnExceptionUntilItsCommandIsNamedAgain) {
  const User user = With("+select|0 +memory|usage");
  EXPECT_EQ(Runnable(user), Names{});
  EXPECT_TRUE(user.MayRun(Id("select"), "0"));
  EXPECT_FALSE(user.MayRun(Id("select"), "1"));
  EXPECT_FALSE(user.MayRun(Id("get"), "0"));
  EXPECT_TRUE(user.MayRun(Id("memory"), "USAGE"));
  EXPECT_FALSE(With("+select|0 -select").MayRun(Id("select"), "0"));
  EXPECT_FALSE(With("+select|0 -@connection").MayRun(Id("select"), "0"));
}

TEST_F(RulesTest, ASubcommandIsDeniedEvenIfItHasNoRowOfItsOwn) {
  const User user = With("~* &* +@all -memory|usage -memory|stats +memory|stats");
  EXPECT_FALSE(user.unrestricted());
  EXPECT_FALSE(user.MayRun(Id("memory"), "Usage"));
  EXPECT_TRUE(user.MayRun(Id("memory"), "stats"));
}

TEST_F(RulesTest, RulesForWhatOnlyRedisHasAreKeptAndGrantNothing) {
  const std::string rules = "+hset -migrate +function|load +client|pause +json.get +@hash +@json";
  const User user = With(rules);
  EXPECT_EQ(Runnable(user), Names{});
  EXPECT_EQ(user.commands().Describe(), "-@all " + rules);
}

TEST_F(RulesTest, UnrestrictedMeansEveryCommandKeyAndChannel) {
  EXPECT_TRUE(With("~* &* +@all -hset").unrestricted());
  for (const char* rule : {"-get", "-client|id", "resetkeys %R~*", "resetchannels", "reset"}) {
    EXPECT_FALSE(With(std::string("~* &* +@all ") + rule).unrestricted()) << rule;
  }
}

TEST_F(RulesTest, PrintsAsRedisDoes) {
  const std::pair<std::string, std::string> cases[] = {
      {"on >abc", "on sanitize-payload #" + kHashOfAbc + " resetchannels -@all"},
      {"nopass skip-sanitize-payload", "off nopass skip-sanitize-payload resetchannels -@all"},
      {"~a %R~a %r~c %WR~d %W~e", "off sanitize-payload ~a %R~c ~d %W~e resetchannels -@all"},
      {"~a ~* &a &* +get +@ALL", "off sanitize-payload ~* &* +@all"},
      {"&a &a &b '' clearselectors", "off sanitize-payload resetchannels &a &b -@all"},
      {"+get +getex -get", "off sanitize-payload resetchannels -@all +getex -get"},
      {"+@read +get +@READ", "off sanitize-payload resetchannels -@all +get +@read"},
      {"+client|list +client|id -client", "off sanitize-payload resetchannels -@all -client"},
  };
  for (const auto& [rules, printed] : cases) EXPECT_EQ(With(rules).Describe(), "user u " + printed);
}

TEST_F(RulesTest, RefusesWhatItCannotEnforce) {
  constexpr const char* kUnknown = "Unknown command or category name in ACL";
  const std::pair<const char*, const char*> cases[] = {
      {"-flushal", kUnknown},
      {"-@dangerus", kUnknown},
      {"-client|lst", kUnknown},
      {"+client|lst", kUnknown},
      {"-function|lod", kUnknown},
      {"-uv.nope", kUnknown},
      {"-select|0", kUnknown},
      {"+get|a|b", kUnknown},
      {"+", kUnknown},
      {"+config|get|x", "Allowing first-arg of a subcommand is not supported"},
      {"(+get ~a)", "Selectors are not supported"},
      {"~* ~a", "Try 'resetkeys' to start with an empty list of patterns"},
      {"&* &a", "Try 'resetchannels' to start with an empty list of channels"},
  };
  for (const auto& [rules, error] : cases) EXPECT_THAT(Set("u", rules), HasSubstr(error)) << rules;
  for (const char* rule : {"onn", "%~a", "%X~a", "%RR~a", "+get|", "'~a b'", R"("&a\nuser")",
                           R"("+select|0\nuser")", R"("~a\x00")"}) {
    EXPECT_THAT(Set("u", rule), testing::EndsWith(": Syntax error")) << rule;
  }
  EXPECT_EQ(users().Find("u"), nullptr);
}

TEST_F(RulesTest, ErrorsDoNotEchoSecrets) {
  const std::string start = "Error in ACL SETUSER modifier ";
  EXPECT_THAT(Set("u", "<secret"), testing::StartsWith(start + "number 1: The password you are"));
  EXPECT_THAT(Set("u", "!" + kHashOfAbc),
              testing::StartsWith(start + "number 1: The password you"));
  EXPECT_THAT(Set("u", "#secret"), testing::StartsWith(start + "number 1: The password hash must"));
  for (const char* rule : {"'on >secret'", "'+get >secret'", "secret", kHashOfAbc.c_str()}) {
    EXPECT_EQ(Set("u", std::string("on ") + rule), start + "number 2: Syntax error");
  }
  EXPECT_THAT(Set("u", ">my -secret"), testing::StartsWith(start + "number 2: Unknown command"));
  EXPECT_THAT(Set("u", ">my on -flushal"), testing::StartsWith(start + "'-flushal': Unknown"));
}

TEST_F(RulesTest, ThePrintedFormGivesTheSameRights) {
  const Names pool = *SplitWords(
      "+get -get +getex +client -client +client|id -client|id +@write -@write +@connection "
      "-@connection +@all -@all +select|0 +select -select %R~* %W~* ~a %R~b resetkeys &a &* "
      "resetchannels");
  const auto rights = [&](const User& user) {
    return std::tuple(Runnable(user), user.MayRun(Id("select"), "0"),
                      user.MayAccess("a", Access::kReadWrite), user.MayAccess("b", Access::kRead),
                      user.MayUseChannel("a"));
  };
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    Set("ann", pool[random() % pool.size()]);
    const std::string rules = users().Find("ann")->Describe().substr(std::size("user ann"));
    ASSERT_EQ(rights(With(rules)), rights(*users().Find("ann"))) << rules;
  }
}

TEST(CategoryTest, NamesFollowRedisOrder) {
  EXPECT_THAT(
      CategoryNames(kKeyspace | kRead | kWrite | kString | kHyperLogLog | kPubSub | kAdmin | kFast |
                    kSlow | kDangerous | kConnection | kTransaction | kScripting),
      testing::ElementsAre("keyspace", "read", "write", "string", "hyperloglog", "pubsub", "admin",
                           "fast", "slow", "dangerous", "connection", "transaction", "scripting"));
}

}  // namespace
}  // namespace footfall::acl
