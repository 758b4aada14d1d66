#include <random>

#include "unit/server/acl/fixture.h"

namespace footfall::acl {
namespace {

class FileTest : public AclFixture {
 protected:
  std::string StartFrom(std::string_view text, const std::string& requirepass = "") {
    WriteFile(path_, text);
    return Start({.requirepass = requirepass, .acl_file = path_});
  }

  std::string Reload(std::string_view text) {
    WriteFile(path_, text);
    return std::string(Message(users().Load()));
  }

  std::string path() const { return path_; }

 private:
  const TempDirectory directory_;
  const std::filesystem::path path_ = directory_.path() / "users.acl";
};

TEST_F(FileTest, ReadsFilesAsEditorsSaveThem) {
  ASSERT_EQ(StartFrom("user ann on >abc\nuser bob +get ~uv:*\n"), "");
  const Names expected = List();
  ASSERT_EQ(expected.size(), 3);
  for (const char* text : {
           "\xef\xbb\xbfuser ann on >abc\r\nuser bob +get ~uv:*\r\n",
           "user ann on >abc\ruser bob +get ~uv:*",
           "# The team\n\n  user\tann  on >abc \t\n \n  #user eve on\nUSER bob +get ~uv:*\n\n",
       }) {
    EXPECT_EQ(StartFrom(text), "") << text;
    EXPECT_EQ(List(), expected) << text;
  }
}

TEST_F(FileTest, QuotesArePartOfAPassword) {
  ASSERT_EQ(StartFrom("user ann on >\"it's#\"\n"), "");
  EXPECT_TRUE(LogsIn("ann", "\"it's#\""));
}

TEST_F(FileTest, ErrorsNameTheLineAndNoSecret) {
  EXPECT_EQ(StartFrom("\r\n\r\nuser ann >secret on -flushal"),
            path() + ":3: user 'ann', rule \"-flushal\": Unknown command or category name in ACL");
  EXPECT_EQ(StartFrom("user ann >my secret"), path() + ":1: user 'ann', rule 2: Syntax error");
  EXPECT_EQ(StartFrom("user bob on >my -secret"),
            path() + ":1: user 'bob', rule 3: Unknown command or category name in ACL");
  EXPECT_EQ(StartFrom("user ann\nuser ann"), path() + ":2: Duplicate user 'ann' found");
  EXPECT_THAT(StartFrom("user ann +@all ~uv:*\xc2\xa0-get"), HasSubstr("no-break space"));
  EXPECT_EQ(StartFrom("user"), path() + ":1: a user has no name");
  EXPECT_EQ(StartFrom("user ann\n>secret"),
            path() + ":2: the line should start with the keyword 'user', followed by the username");
  EXPECT_EQ(StartFrom({"\xff\xfeu\0s\0", 6}),
            path() + ": the file is binary or UTF-16; save it as UTF-8");
  EXPECT_THAT(Start({.acl_file = path() + ".missing"}), HasSubstr(path() + ".missing"));
}

TEST_F(FileTest, LoadReplacesEveryUserOrNone) {
  ASSERT_EQ(StartFrom("user ann on nopass\nuser default off"), "");
  const Names before = List();
  const std::uint64_t version = users().version();
  EXPECT_NE(Reload("user bob on\nuser eve +nope"), "");
  EXPECT_EQ(List(), before);

  ASSERT_EQ(Reload("user bob"), "");
  EXPECT_EQ(List(), (Names{"user bob off sanitize-payload resetchannels -@all",
                           "user default on nopass sanitize-payload ~* &* +@all"}));
  EXPECT_GT(users().version(), version);
}

TEST_F(FileTest, AUserKeepsItsSerialUntilItIsGone) {
  ASSERT_EQ(StartFrom("user ann"), "");
  const std::uint64_t serial = users().Find("ann")->serial();
  Set("ann", "reset");
  Reload("user ann on");
  EXPECT_EQ(users().Find("ann")->serial(), serial);
  Reload("");
  Reload("user ann on");
  EXPECT_NE(users().Find("ann")->serial(), serial);
}

TEST_F(FileTest, AFileDoesNotOpenAServerThatHasRequirepass) {
  ASSERT_EQ(StartFrom("user ann", "old"), "");
  EXPECT_FALSE(LogsIn("default", "guess"));
  users().SetDefaultPassword("abc");
  ASSERT_EQ(Reload("user default on nopass"), "");
  EXPECT_EQ(users().Find("default")->password_hashes(), Names{kHashOfAbc});
  EXPECT_THAT(Reload("user default on >other"), HasSubstr(path() + " declares the user 'default'"));
}

TEST_F(FileTest, SaveWritesHashesThatLoadAgain) {
  ASSERT_EQ(StartFrom(""), "");
  With("on >abc %R~uv:* &news +@read -hget +select|0");
  const Names before = List();
  ASSERT_TRUE(users().Save().ok());
  EXPECT_EQ(ReadFile(path()), before[0] + "\nuser u on sanitize-payload #" + kHashOfAbc +
                                  " %R~uv:* resetchannels &news -@all +@read -hget +select|0\n");
  ASSERT_EQ(Start({.acl_file = path(), .all_channels_by_default = true}), "");
  EXPECT_EQ(List(), before);
}

TEST_F(FileTest, SaveKeepsCommentsBesideTheirUsers) {
  ASSERT_EQ(
      StartFrom("# Zoe's job\r\nuser zoe >abc\n\n  # Leaves in May\nuser bob\nUSER ann\n#end"), "");
  ASSERT_TRUE(users().Delete(std::vector<std::string_view>{"bob"}).ok());
  ASSERT_EQ(Set("zoe", "on"), "");
  const auto line_of = [&](const char* name) { return users().Find(name)->Describe() + '\n'; };
  const std::string expected = "# Zoe's job\n" + line_of("zoe") + "\n  # Leaves in May\n" +
                               line_of("ann") + "#end\n" + line_of("default");
  for (int saves = 0; saves < 2; ++saves) {
    ASSERT_EQ(Message(users().Save()), "");
    EXPECT_EQ(ReadFile(path()), expected);
  }
}

TEST_F(FileTest, SaveReplacesAFileThatIsGoneOrDamaged) {
  ASSERT_EQ(StartFrom("user ann\n"), "");
  const Names before = List();
  std::filesystem::remove(path());
  ASSERT_EQ(Message(users().Save()), "");
  WriteFile(path(), ReadFile(path()) + "user ann on\nuser\nstray words\n");
  ASSERT_EQ(Message(users().Save()), "");
  ASSERT_EQ(Message(users().Load()), "");
  EXPECT_EQ(List(), before);
}

TEST_F(FileTest, SetUserRefusesWhatAFileCannotHold) {
  for (const char* name : {"#ops", ">secret", "<secret", "!ops"}) {
    EXPECT_EQ(Set(name, "on"), "Usernames can't start with >, <, # or !");
  }
  EXPECT_THAT(Set("a\u00a0z", "on"), HasSubstr("can't contain spaces"));
  for (const char* rule : {"~a\u00a0z", "&a\u00a0z", "+select|\u00a0"}) {
    EXPECT_THAT(Set("ann", rule), HasSubstr("Syntax error"));
  }
}

TEST_F(FileTest, WhateverSetUserAcceptsSurvivesSaveAndLoad) {
  const Names starts = {"", "~", "%R~", "%RW~", "%W", "&", ">", "#", "+select|", "+get", "on"};
  const Names pieces = {"a",
                        "*",
                        "#",
                        ">",
                        "!",
                        "(",
                        "'",
                        "\"",
                        "\\",
                        " ",
                        "\r",
                        "\v",
                        "\xc2",
                        "\xa0",
                        "\u00a0",
                        "\ufeff",
                        std::string(1, '\0')};
  std::mt19937 random(1);
  const auto extend = [&](std::string word) {
    for (auto left = random() % 4; left > 0; --left) word += pieces[random() % pieces.size()];
    return word;
  };
  ASSERT_EQ(StartFrom(""), "");
  int accepted = 0;
  for (int i = 0; i < 5000; ++i) {
    const std::string name = extend("");
    accepted += Set(name, QuoteWord(extend(starts[random() % starts.size()]))).empty() ? 1 : 0;
  }
  EXPECT_GT(accepted, 300);
  const Names before = List();
  ASSERT_EQ(Message(users().Save()), "");
  ASSERT_EQ(Message(users().Load()), "");
  EXPECT_EQ(List(), before);
}

TEST_F(FileTest, SaveRefusesADefaultUserThatContradictsRequirepass) {
  ASSERT_EQ(StartFrom("user ann\n", "old"), "");
  ASSERT_EQ(Set("default", ">new <old"), "");
  EXPECT_THAT(std::string(Message(users().Save())), HasSubstr("Give requirepass the new password"));
  EXPECT_EQ(ReadFile(path()), "user ann\n");

  users().SetDefaultPassword("new");
  ASSERT_EQ(Message(users().Save()), "");
  ASSERT_EQ(Message(users().Load()), "");
  EXPECT_TRUE(LogsIn("default", "new"));
}

TEST_F(FileTest, AFailedSaveLeavesTheOldFile) {
  ASSERT_EQ(StartFrom("user ann\n"), "");
  std::filesystem::create_directory(path() + ".tmp");
  EXPECT_FALSE(users().Save().ok());
  EXPECT_EQ(ReadFile(path()), "user ann\n");
}

}  // namespace
}  // namespace footfall::acl
