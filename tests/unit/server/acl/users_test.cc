#include <thread>

#include "unit/server/acl/fixture.h"

namespace footfall::acl {
namespace {

using UsersTest = AclFixture;

TEST_F(UsersTest, TheDefaultUserStartsOpen) {
  EXPECT_EQ(List(), Names{"user default on nopass sanitize-payload ~* &* +@all"});
  EXPECT_TRUE(users().Find("default")->unrestricted());
}

TEST_F(UsersTest, RequirepassIsTheOnlyPasswordOfTheDefaultUser) {
  ASSERT_EQ(Start({.requirepass = "old"}), "");
  EXPECT_TRUE(LogsIn("default", "old"));
  EXPECT_FALSE(LogsIn("default", ""));
  users().SetDefaultPassword("abc");
  EXPECT_EQ(users().Find("default")->password_hashes(), Names{kHashOfAbc});
  users().SetDefaultPassword("");
  EXPECT_FALSE(users().Find("default")->has_password());
}

TEST_F(UsersTest, ADeclaredDefaultUserNeverSilentlyDropsRequirepass) {
  const auto start = [&](const std::string& line) {
    return Start({.requirepass = "abc", .user_lines = {line}});
  };
  ASSERT_EQ(start("default on nopass +get"), "");
  EXPECT_EQ(users().Find("default")->password_hashes(), Names{kHashOfAbc});
  EXPECT_EQ(Runnable(*users().Find("default")), Names{"get"});
  EXPECT_EQ(start("default on >other >abc"), "");
  ASSERT_EQ(start("default off"), "");
  EXPECT_FALSE(LogsIn("default", "abc"));
  EXPECT_THAT(start("default on >other"), HasSubstr("without the password that requirepass gives"));
  EXPECT_THAT(start("default on"), HasSubstr("without the password that requirepass gives"));
}

TEST_F(UsersTest, DeclarationsUseTheQuotingOfRedisConf) {
  ASSERT_EQ(Start({.user_lines = {"ann on '>two words' +get", "bob"}}), "");
  EXPECT_TRUE(LogsIn("ann", "two words"));
  EXPECT_EQ(List().size(), 3);
}

TEST_F(UsersTest, ABadDeclarationIsNamedWithoutItsSecrets) {
  EXPECT_EQ(Start({.user_lines = {"ann", "bob on secret"}}),
            "user declaration 2: user 'bob', rule 2: Syntax error");
  EXPECT_EQ(Start({.user_lines = {"ann '>secret"}}),
            "user declaration 1: the quotes are unbalanced");
  EXPECT_EQ(Start({.user_lines = {">secret on"}}), "user declaration 1: a user has no name");
  EXPECT_EQ(Start({.user_lines = {"a", "a"}}), "user declaration 2: Duplicate user 'a' found");
  EXPECT_THAT(Start({.user_lines = {"ann"}, .acl_file = "users.acl"}), HasSubstr("use only one"));
}

TEST_F(UsersTest, TheChannelDefaultAppliesToNewAndResetUsers) {
  ASSERT_EQ(Start({.user_lines = {"ann"}, .all_channels_by_default = true}), "");
  EXPECT_TRUE(With("resetchannels reset").MayUseChannel("c"));
  users().SetAllChannelsByDefault(false);
  EXPECT_FALSE(With("").MayUseChannel("c"));
  EXPECT_TRUE(users().Find("ann")->MayUseChannel("c"));
}

TEST_F(UsersTest, AFailedChangeChangesNothing) {
  With("on >abc");
  const Names before = List();
  EXPECT_NE(Set("u", "off +get +nope"), "");
  EXPECT_NE(Set("new", "on +nope"), "");
  EXPECT_EQ(Set("two words", ""), "Usernames can't contain spaces or null characters");
  EXPECT_EQ(Set("", ""), "Usernames can't be empty");
  EXPECT_FALSE(users().Delete(std::vector<std::string_view>{"u", "default"}).ok());
  EXPECT_EQ(List(), before);
}

TEST_F(UsersTest, EveryChangeRaisesTheVersionAndLeavesPublishedUsersAlone) {
  With("+get");
  const auto before = users().Find("u");
  std::uint64_t version = users().version();
  const auto rose = [&] { return std::exchange(version, users().version()) < users().version(); };
  Set("u", "-get");
  EXPECT_TRUE(rose());
  users().SetDefaultPassword("abc");
  EXPECT_TRUE(rose());
  EXPECT_EQ(*users().Delete(std::vector<std::string_view>{"u", "u", "nobody"}), 1);
  EXPECT_TRUE(rose());
  EXPECT_EQ(users().Find("u"), nullptr);
  EXPECT_EQ(Runnable(*before), Names{"get"});
}

TEST_F(UsersTest, OtherThreadsNeverSeeHalfAChange) {
  With("on >abc +get");
  const std::jthread writer([&] {
    for (int i = 0; i < 500; ++i) With("on >abc +get");
  });
  for (int i = 0; i < 500; ++i) {
    const auto user = users().Authenticate("u", "abc");
    ASSERT_TRUE(user && user->MayRun(Id("get")));
  }
}

}  // namespace
}  // namespace footfall::acl
