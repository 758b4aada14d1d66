#include "server/config/toml_file.h"

#include <random>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "server/config/text_file.h"
#include "support/paths.h"
#include "support/temp_directory.h"

namespace footfall::config {
namespace {

using namespace std::string_view_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

absl::StatusOr<Settings> ReadTomlFile(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) return text.status();
  return ParseTomlFile(*text, path);
}

class TomlFileTest : public ::testing::Test {
 protected:
  absl::StatusOr<Settings> Read(std::string_view text) {
    WriteFile(path_, text);
    return ReadTomlFile(path_);
  }

  Settings Load(std::string_view text) {
    const absl::StatusOr<Settings> settings = Read(text);
    EXPECT_EQ(Message(settings.status()), "") << text;
    return settings.value_or(Settings());
  }

  // The error, without the file's name that it must start with.
  std::string ErrorOf(std::string_view text) {
    const std::string message(Message(Read(text).status()));
    EXPECT_THAT(message, AllOf(StartsWith(path_.string()), Not(HasSubstr("\n")))) << text;
    return message.substr(std::min(path_.native().size(), message.size()));
  }

  const std::filesystem::path& directory() const { return directory_.path(); }

 private:
  TempDirectory directory_;
  std::filesystem::path path_ = directory_.path() / "footfall.toml";
};

TEST_F(TomlFileTest, TheShippedFileChangesOnlyTheDataDirectory) {
  EXPECT_EQ(ReadTomlFile(test::SourcePath("config/footfall.toml")).value(),
            Settings{.dir = "data"});
}

TEST_F(TomlFileTest, ThePolicyInTheShippedFileLoadsOnceUncommented) {
  std::string text = ReadTextFile(test::SourcePath("config/footfall.toml")).value();
  for (auto at = text.find("\n# [[series]]"); at != text.npos; at = text.find("\n# ", at)) {
    text.erase(at + 1, 2);
  }
  EXPECT_THAT(Load(text).series,
              ElementsAre(calendar::Policy{"uv*",
                                           calendar::Zone::Load("Asia/Shanghai").value(),
                                           calendar::Spelling::kCompact,
                                           35,
                                           13,
                                           13,
                                           true,
                                           true,
                                           48,
                                           60,
                                           {},
                                           {},
                                           true,
                                           {"cookie-v1"}}));
}

TEST_F(TomlFileTest, PoliciesKeepTheirOrderInEveryNotation) {
  const auto expected =
      ElementsAre(calendar::Policy{.match = "z *", .keep_days = 1000},
                  calendar::Policy{.match = "a*", .day_format = calendar::Spelling::kDashed});
  for (const char* text :
       {"[[series]]\nkeep-days = 1_000\nmatch = 'z *'\n[[series]]\nmatch = 'a*'\n"
        "day-format = '%Y-%m-%d'\nall-time = false",
        "series = [{match = 'z *', keep-days = '1000'}, {match = 'a*', day-format = '%Y-%m-%d'}]",
        R"(series = ['"z *" KEEP-DAYS 1000', 'a* day-format %Y-%m-%d count-views no'])"}) {
    EXPECT_THAT(Load(text).series, expected) << text;
  }
}

TEST_F(TomlFileTest, ABadPolicyIsRefusedAtItsLine) {
  const std::pair<std::string, const char*> cases[] = {
      {"time-zone = 'Asia/Shangai'", R"(:3: unknown time zone "Asia/Shangai"; expected a name)"},
      {"keep-days = 0", R"(:3: keep-days cannot be "0": expected 1 to 36600)"},
      {"keep-days = 1.5", R"(:3: keep-days cannot be "1.5")"},
      {"keep_days = 35", R"(:3: a series policy has no key "keep_days"; expected match,)"},
      {"day-format = '%d.%m.%Y'", R"(:3: day-format cannot be "%d.%m.%Y": expected "%Y%m%d")"},
      {"all-time = 1", R"(:3: all-time cannot be "1")"},
      {"port = 7000", ":3: port is a setting, and goes before the first [[series]]"},
      {"keep-months = 13", R"(:1: the policy for "uv*" needs keep-days)"},
      {"[[series]]\nkeep-days = 1", ":3: a series policy needs a glob"},
      {"[[series]]\nmatch = ['a', 'b']", ":4: match takes one glob"},
      {"[[series]]\nmatch = 'uv*'", R"(:3: the policy for "uv*" would never apply)"},
      {"[[series]]\nmatch = 'uv:sale*'", R"(:3: the policy for "uv:sale*" would never apply)"},
      {"[[series]]\nmatch = 'pv* keep-days 7'", R"(:3: "pv* keep-days 7" would match no series)"},
  };
  for (const auto& [lines, error] : cases) {
    EXPECT_THAT(ErrorOf("[[series]]\nmatch = 'uv*'\n" + lines), StartsWith(error));
  }
}

TEST_F(TomlFileTest, TheSlotMapIsATableOfGroups) {
  const Settings settings = Load(
      "[cluster]\nenabled = true\nsentinels = ['s:1']\n[[cluster.group]]\nname = 'a'\n"
      "slots = '0-9, 12'\nnodes = ['x:1', 'y:2']\n[[cluster.group]]\nname = 'b'\n"
      "slots = [10, '11']\nnodes = 'z:3'");
  EXPECT_EQ(settings, Load("cluster-enabled = true\ncluster-sentinels = 's:1'\n"
                           "cluster-group = ['a 0-9,12 x:1 y:2', 'b 10,11 z:3']"));
  EXPECT_EQ(FindSetting("cluster-group")->Print(settings),
            "a 0-9,12-12 x:1 y:2\nb 10-10,11-11 z:3");
}

TEST_F(TomlFileTest, TheClustersKeysMayHaveDots) {
  EXPECT_THAT(Load("cluster.sentinels = ['s:1']\n[[cluster.group]]\nname = 'a'\nslots = 1\n"
                   "nodes = ['x:1']")
                  .cluster_sentinels,
              ElementsAre(Address{"s", 1}));
  EXPECT_THAT(ErrorOf("cluster.sentinel = []"), HasSubstr(R"(nearest is "cluster-sentinels")"));
}

TEST_F(TomlFileTest, ABadGroupIsRefusedAtItsLine) {
  const std::pair<std::string, const char*> cases[] = {
      {"slots = '0-16384'", R"(:1: the slots of group a cannot be "0-16384")"},
      {"slots = '9-1'", R"(:1: the slots of group a cannot be "9-1")"},
      {"slots = '1'", ":1: group a needs nodes"},
      {"slots = '1'\nnodes = ['x']", R"(:1: "x" is no node)"},
      {"port = 1", R"(:3: a group has no key "port")"},
      {"[cluster]\nsentinels = []", ":3: invalid TOML: [cluster] goes once, before the first"},
  };
  for (const auto& [lines, error] : cases) {
    EXPECT_THAT(ErrorOf("[[cluster.group]]\nname = 'a'\n" + lines), StartsWith(error));
  }
}

TEST_F(TomlFileTest, AFileWithNoKeysGivesTheDefaults) {
  EXPECT_EQ(Load(""), Settings());
  EXPECT_EQ(Load("# port = 1"), Settings());
}

TEST_F(TomlFileTest, TakesNaturalTypesAndRedisText) {
  const Settings expected = {.bind = {"10.0.0.1", "-::1"}, .maxclients = 2000, .check_slots = true};
  EXPECT_EQ(Load("bind = ['10.0.0.1', '-::1']\nmaxclients = 2_000\ncheck-slots = true"), expected);
  EXPECT_EQ(Load("bind = '10.0.0.1 -::1'\nmaxclients = '2000'\ncheck-slots = 'yes'"), expected);
}

TEST_F(TomlFileTest, SavePointsMayBeNestedFlatOrText) {
  for (const char* text : {"save = [\n  [9, 1],  # Rarely.\n  [3, 5],\n]", "save = [9, 1, 3, 5]",
                           "save = ['9 1', '3 5']", "save = '9 1 3 5'"}) {
    EXPECT_THAT(Load(text).save, ElementsAre(SavePoint{9, 1}, SavePoint{3, 5}));
  }
  EXPECT_THAT(Load("save = []").save, IsEmpty());
  EXPECT_THAT(Load("save = ''").save, IsEmpty());
}

TEST_F(TomlFileTest, UsersAreOneStringEach) {
  EXPECT_THAT(Load("user = ['ann on >a', 'bob off']").user, ElementsAre("ann on >a", "bob off"));
  EXPECT_THAT(Load("user = 'ann on'").user, ElementsAre("ann on"));
  EXPECT_THAT(Load("user = []").user, IsEmpty());
}

TEST_F(TomlFileTest, NoErrorShowsASecret) {
  for (const char* text :
       {"requirepass = x7351", "requirepass 7351", "requirepass = 7351", "requirepas = '7351",
        "requirepass = ['7351']", "requirepass = '7351'\nrequirepass = '7351'",
        "user = [\n'ann >7351' 'bob']", R"(user = "ann >7351\n")", "user = {ann = '7351'}",
        "dir = '''\nrequirepass = '7351'\n'''", "port = {tls-key-file-pass = '7351'}"}) {
    EXPECT_THAT(ErrorOf(text), Not(HasSubstr("7351"))) << text;
  }
}

TEST_F(TomlFileTest, AModeIsRightOrRefused) {
  for (const std::string mode : {"'770'", "'0770'", "770", "0o770"}) {
    EXPECT_EQ(Load("unixsocketperm = " + mode).unixsocketperm, 0770);
  }
  EXPECT_THAT(ErrorOf("unixsocketperm = 0770"), HasSubstr("need quotes"));
  EXPECT_THAT(ErrorOf("unixsocketperm = 0x1f8"), HasSubstr("expected an octal mode"));
}

TEST_F(TomlFileTest, AWrongValueNamesItsLineAndWhatIsExpected) {
  EXPECT_EQ(ErrorOf("\nport = 70000"),
            R"(:2: port cannot be "70000": expected a whole number from 0 to 65535)");
  EXPECT_THAT(ErrorOf("hll-sparse-max-bytes = 99999999999999999999"),
              HasSubstr(R"(cannot be "99999999999999999999")"));
  EXPECT_THAT(ErrorOf("replica-read-only = false"), HasSubstr("no writable replicas"));
}

TEST_F(TomlFileTest, AWrongTypeIsNotTakenForText) {
  EXPECT_THAT(ErrorOf("logfile = false"),
              StartsWith(R"(:1: logfile cannot be the boolean value "false": expected a path)"));
  EXPECT_THAT(ErrorOf("dir = ['a', 'b']"), StartsWith(":1: dir cannot be the array"));
  EXPECT_THAT(ErrorOf("save = [\n[9, 1],\n[3, 0.5]]"),
              StartsWith(R"(:3: save cannot be the floating value "0.5")"));
}

TEST_F(TomlFileTest, AnUnknownNameNamesTheNearest) {
  EXPECT_EQ(ErrorOf("port = 1\ntcp_backlog = 1"),
            R"(:2: unknown setting "tcp_backlog"; the nearest is "tcp-backlog")");
  EXPECT_EQ(ErrorOf("Port = 1"), R"(:1: unknown setting "Port"; the nearest is "port")");
}

TEST_F(TomlFileTest, TheFirstMistakeInTheFileIsReported) {
  EXPECT_THAT(ErrorOf("m = 1\nz = 1\na = 1"), StartsWith(R"(:1: unknown setting "m")"));
}

TEST_F(TomlFileTest, ASettingInASectionIsRefused) {
  for (const char* text : {"[server]\nport = 1", "[[server]]\nport = 1", "\nserver.port = 1"}) {
    EXPECT_EQ(ErrorOf(text), R"(:2: "port" is in the section "server", but settings go at the )"
                             R"(top level; the nearest is "port")");
  }
  EXPECT_THAT(ErrorOf("[server]"), StartsWith(R"(:1: unknown setting "server")"));
}

TEST_F(TomlFileTest, ASyntaxErrorNamesItsLineAndCause) {
  const auto expect = [this](const std::string& line, const std::string& cause) {
    EXPECT_THAT(ErrorOf("port = 1\n" + line + "\nthreads = 1\n"),
                AllOf(StartsWith(":2: invalid TOML: "), HasSubstr(cause)));
  };
  expect("bind 127.0.0.1 -::1", "redis.conf");
  expect("proto-max-bulk-len = 512mb", "need quotes");
  expect("bind = [127.0.0.1]", "need quotes");
  expect("dir = “data”", "straight quotes");
  expect("dir =\u00a0'data'", "plain spaces");
  expect(R"(dir = "C:\Users")", "backslash");
  expect("dir = \"data", "not a valid string");
  expect("dir =", "the value is missing");
  expect("port = 2", "given twice");
}

TEST_F(TomlFileTest, AValidLineAfterAnOpenArrayIsNotTakenForARepeat) {
  EXPECT_THAT(ErrorOf("save = [9, 1\nport = 1"), HasSubstr("missing array separator"));
  EXPECT_THAT(ErrorOf("save = ["), Not(HasSubstr("given twice")));
}

TEST_F(TomlFileTest, LineEndsAndAByteOrderMarkChangeNothing) {
  for (const char* text : {"port = 1\ndir = 'é€😀'", "port = 1\r\ndir = 'é€😀'\r\n",
                           "port = 1\rdir = 'é€😀'\r", "\xef\xbb\xbfport = 1\ndir = 'é€😀'\n"}) {
    EXPECT_EQ(Load(text), (Settings{.port = 1, .dir = "é€😀"}));
  }
  EXPECT_THAT(ErrorOf("\r\n\r\nport = -1\r\n"), StartsWith(":3: "));
}

TEST_F(TomlFileTest, AnotherEncodingIsNamed) {
  EXPECT_EQ(ErrorOf("\xff\xfep\0o\0"sv), ": the file is UTF-16; save it as UTF-8");
  EXPECT_EQ(ErrorOf("\xfe\xff\0p\0o"sv), ": the file is UTF-16; save it as UTF-8");
  EXPECT_THAT(ErrorOf("p\0o\0"sv), HasSubstr("binary or UTF-16"));
  EXPECT_EQ(ErrorOf("\ndir = 'caf\xe9'"),
            R"(:2: the byte "\xe9" is not UTF-8; save the file as UTF-8)");
  for (const std::string bytes : {"\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2"}) {
    EXPECT_THAT(ErrorOf("dir = '" + bytes), HasSubstr("is not UTF-8"));
  }
}

TEST_F(TomlFileTest, WhatCannotBeReadIsNamed) {
  const std::string missing = directory() / "missing.toml";
  EXPECT_EQ(Message(ReadTomlFile(missing).status()),
            "cannot read " + missing + ": No such file or directory");
  EXPECT_EQ(Message(ReadTomlFile(directory()).status()),
            "cannot read " + directory().string() + ": Is a directory");
  EXPECT_THAT(ErrorOf(std::string(kMebibyte + 1, '#')), HasSubstr("too large"));
}

TEST_F(TomlFileTest, WhatWouldCrashTheTomlLibraryIsRefused) {
  EXPECT_THAT(ErrorOf("save = []\nsave.seconds = 1"), HasSubstr("empty array"));
  EXPECT_THAT(ErrorOf("save = []\n[save]"), StartsWith(":"));
  EXPECT_THAT(ErrorOf("save = []\n[save.hourly]"), HasSubstr("empty array"));
  EXPECT_THAT(ErrorOf("save = " + std::string(20000, '[')), HasSubstr("nested too deeply"));
}

TEST_F(TomlFileTest, NoStringOrCommentHidesDeepNesting) {
  for (const std::string_view level :
       {"[#]\n", "[']',", R"(["\"]",)", R"(['\',)", R"(["""]"]"""",)", "['''\n]''''',", "['',"}) {
    std::string text = "save = ";
    for (int i = 0; i < 100; ++i) text += level;
    EXPECT_THAT(ErrorOf(text), HasSubstr("nested too deeply")) << level;
  }
  for (const std::string_view part : {".a", " . '='"}) {
    std::string name = "a";
    for (int i = 0; i < 100; ++i) name += part;
    EXPECT_THAT(ErrorOf(name + " = 1"), HasSubstr("nested too deeply")) << part;
  }
}

TEST_F(TomlFileTest, BracketsAndDotsInStringsAndCommentsAreNotNesting) {
  const std::string text = std::string(100, '[') + std::string(100, '.');
  EXPECT_EQ(Load("# " + text + "\nrequirepass = '" + text + "'").requirepass, text);
}

TEST_F(TomlFileTest, AnErrorShowsNoControlCharacter) {
  EXPECT_EQ(ErrorOf("'a\tb' = 1\n['a\tb'.c]"), ":2: invalid TOML: a name has a control character");
}

TEST_F(TomlFileTest, ADamagedFileLoadsOrGivesOneLineThatNamesIt) {
  constexpr std::string_view kTypos = "[]{}\"'=.,#\\\n 0x-\xe9";
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = "bind = [\"::1\"]\nport = 70\ndir = 'é'\nsave = [[9, 1], []]\n";
    for (int i = 0; i < 2; ++i) text[random() % text.size()] = kTypos[random() % kTypos.size()];
    if (Read(text).ok()) continue;
    ++refused;
    EXPECT_THAT(ErrorOf(text), StartsWith(":"));
  }
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace footfall::config
