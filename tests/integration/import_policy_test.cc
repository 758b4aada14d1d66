// An import follows the precision and the identity of its series.

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "integration/harness/server_process.h"
#include "sketch/rows/bookmark.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class ImportPolicyTest : public testing::Test {
 protected:
  ImportPolicyTest() {
    WriteFile(File("key"), "00112233445566778899aabbccddeeff\n");
    WriteFile(File("other"), std::string(32, '7'));
    server_.Start({"--series", "uv:high* precision high", "--series", "uv:label* identity v1",
                   "--series", "uv:key* id-key-file " + File("key"), "--series",
                   "uv:other* id-key-file " + File("other"), "--series",
                   "uv:all* precision high identity v2 id-key-file " + File("key")});
  }

  std::string File(std::string_view name) const { return files_.path() / name; }
  std::string KeyFlag(std::string_view name = "key") const {
    return " --id-key-file " + File(name);
  }

  static std::string Address(int visitor) {
    return fmt::format("203.0.{}.{}", visitor / 256, visitor % 256);
  }
  static std::string Page(int visitor) { return visitor % 10 == 0 ? "/cart" : "/"; }
  static std::string Lines(int first, int count, int day = 1) {
    std::string text;
    for (int i = first; i < first + count; ++i) {
      text += fmt::format("{} - - [0{}/Mar/2024:10:00:00 +0000] \"GET {} HTTP/1.1\" 200 5\n",
                          Address(i), day, Page(i));
    }
    return text;
  }
  // Sends what those lines say.
  void Visit(const std::string& series, int first, int count, int day = 1) {
    std::vector<Words> visits;
    visits.reserve(count);
    for (int i = first; i < first + count; ++i) {
      visits.push_back(
          {"UV.VISIT", series, fmt::format("2024-03-0{}", day), Address(i), "page", Page(i)});
    }
    server_.Connect().Pipeline(visits);
  }

  Words Command(std::string_view tool, std::string_view flags) const {
    return Split(
        fmt::format("{} {} -p {} --series {}", ProgramPath(), tool, server_.port(), flags));
  }
  std::string Import(const std::string& text, std::string_view flags, int status = 0) {
    WriteFile(File("input"), text);
    ChildProcess program(Command("import", flags), File("input"));
    EXPECT_EQ(program.Wait(), status) << program.Output();
    return program.Output();
  }
  std::string ExportSketches(const std::string& series) const {
    ChildProcess program(Command("export", series + " --period all --sketches"));
    EXPECT_EQ(program.Wait(), 0) << program.Output();
    return program.Output();
  }

  Reply Run(std::string_view command) { return server_.Connect().Run(command); }
  Reply Ask(std::string_view command, std::string_view series, std::string_view rest) {
    Reply reply = Run(fmt::format("{} {} {}", command, series, rest));
    EXPECT_NE(reply.type, '-') << reply;
    return reply;
  }
  bool IsExact(std::string_view series, std::string_view period) {
    return Ask("UV.REPORT", series, period).elements.back() == Integer(1);
  }
  // All but the views.
  std::vector<Reply> Answers(std::string_view series) {
    return {Ask("UV.COUNT", series, "2024-03-01"), Ask("UV.COUNT", series, "2024-03-02"),
            Ask("UV.COUNT", series, "2024-03"), Ask("UV.SKETCH", series, "2024-03 FULL"),
            Ask("UV.SKETCH", series, "2024-03 WHERE page /cart FULL")};
  }
  rows::Bookmark BookmarkOf(std::string_view series) {
    const Reply imported = Ask("UV.IMPORTED", series, "2024-03-01");
    std::string_view bytes = imported.elements.back().text;
    return rows::Bookmark::Take(bytes).value_or(rows::Bookmark());
  }

  TempDirectory files_;
  FootfallProcess server_;
};

TEST_F(ImportPolicyTest, ImportedDaysAreThoseThatVisitsWouldGiveAndThatTheTableShows) {
  for (const std::string name : {"uv:high", "uv:label", "uv:key", "uv:all"}) {
    SCOPED_TRACE(name);
    const std::string key = name == "uv:key" || name == "uv:all" ? KeyFlag() : "";
    const int many = name == "uv:all" ? 17'000 : 1500;
    WriteFile(File("a"), Lines(0, 2000));
    WriteFile(File("b"), Lines(2000, 1000) + Lines(2500, many, 2));
    const std::string table =
        Import("", fmt::format("{}{} {} {}", name, key, File("a"), File("b")));
    const std::string live = name + "-live";
    Visit(live, 0, 3000);
    Visit(live, 2500, many, 2);

    const std::vector<Reply> answers = Answers(name);
    EXPECT_TRUE(answers == Answers(live));
    EXPECT_THAT(table, ContainsRegex(fmt::format("01 +3000 +{} .*02 +{} +{} .*all +{} +{}\n",
                                                 answers[0].integer(), many, answers[1].integer(),
                                                 3000 + many, answers[2].integer())));
    EXPECT_EQ(IsExact(name, "2024-03-01 WHERE page /"), name == "uv:high" || name == "uv:all");
  }
}

TEST_F(ImportPolicyTest, TotalsAndReplacedDaysAreExactToo) {
  Import(Lines(0, 3000), "uv:all --no-views --no-dimensions" + KeyFlag());
  Visit("uv:all", 2000, 2000);
  EXPECT_EQ(Run("UV.COUNT uv:all all"), Integer(4000));
  EXPECT_TRUE(IsExact("uv:all", "all"));

  Import(Lines(0, 3000), "uv:later");
  Run("UV.POLICY SET uv:later precision high");
  EXPECT_FALSE(IsExact("uv:later", "all"));
  Import(Lines(0, 3000), "uv:later --replace");
  EXPECT_EQ(Run("UV.COUNT uv:later all WHERE page /"), Integer(2700));
  EXPECT_TRUE(IsExact("uv:later", "all"));
}

TEST_F(ImportPolicyTest, ADryRunCountsAsItIsTold) {
  EXPECT_THAT(Import(Lines(0, 3000), "uv --dry-run --precision high"),
              ContainsRegex("all +3000 +3000\n"));
  Visit("uv:key", 0, 3000);
  EXPECT_THAT(Import(Lines(0, 3000), "uv --dry-run" + KeyFlag()),
              ContainsRegex(fmt::format("all +3000 +{}\n", Run("UV.COUNT uv:key all").integer())));
}

TEST_F(ImportPolicyTest, RefusesFlagsThatThePolicyContradicts) {
  WriteFile(File("log"), Lines(0, 5));
  for (const char* mode : {"", " --follow", " --replace", " --no-views --no-dimensions"}) {
    const auto refusal = [&](const std::string& flags) {
      return Import("", fmt::format("{}{} {}", flags, mode, File("log")), 1);
    };
    EXPECT_THAT(refusal("uv:key"), HasSubstr("give that key with --id-key-file"));
    EXPECT_THAT(refusal("uv:key" + KeyFlag("other")), HasSubstr("has another key"));
    EXPECT_THAT(refusal("uv:high" + KeyFlag()), HasSubstr("has no id key"));
  }
  EXPECT_THAT(Import("", "uv:key" + KeyFlag("log"), 1), HasSubstr("hex digits"));
  EXPECT_THAT(Import(Lines(0, 5), "uv --precision high", 1), HasSubstr("has standard precision"));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
}

TEST_F(ImportPolicyTest, BookmarksCannotBeMadeWithoutTheKeyAndStillKnowTheirLines) {
  Import(Lines(0, 1), "uv:key" + KeyFlag());
  const rows::Bookmark keyed = BookmarkOf("uv:key");
  Import(Lines(0, 1), "uv:plain");
  Import(Lines(0, 1), "uv:other" + KeyFlag("other"));
  for (const rows::Bookmark& guess : {BookmarkOf("uv:plain"), BookmarkOf("uv:other")}) {
    EXPECT_NE(guess.first_line, keyed.first_line);
    EXPECT_NE(guess.choices, keyed.choices);
    EXPECT_NE(guess.digest, keyed.digest);
    EXPECT_NE(guess.checkpoints, keyed.checkpoints);
    EXPECT_NE(guess.sample, keyed.sample);
  }
  EXPECT_THAT(Import(Lines(0, 30), "uv:key" + KeyFlag()), HasSubstr("merged 29 new"));
}

TEST_F(ImportPolicyTest, AFollowerTakesUpHighPrecisionWhenThePolicyDoes) {
  for (const std::string name : {"uv:rows", "uv:totals"}) {
    WriteFile(File("live"), Lines(0, 5));
    const ChildProcess follower(
        Command("import", fmt::format("{} --follow {}{}", name, File("live"),
                                      name == "uv:totals" ? " --no-views --no-dimensions" : "")));
    WaitUntil("it has caught up", [&] { return Ask("UV.COUNT", name, "all") != Null(); });
    Ask("UV.POLICY SET", name, "precision high");
    std::ofstream(File("live"), std::ios::app) << Lines(0, 5, 2);
    WaitUntil("the next day comes", [&] { return Ask("UV.COUNT", name, "2024-03-02") != Null(); });
    EXPECT_TRUE(IsExact(name, "2024-03-02")) << name;
  }
}

TEST_F(ImportPolicyTest, AnExportComesBackExactAndOnlyUnderItsIdentity) {
  Import(Lines(0, 3000) + Lines(2500, 17'000, 2), "uv:all" + KeyFlag());
  const std::vector<Reply> before = Answers("uv:all");
  const std::string file = ExportSketches("uv:all");
  Run("UV.DEL uv:all all");

  for (const char* name : {"uv:high", "uv:label", "uv:key", "uv:other"})
    EXPECT_THAT(Import(file, name, 2), HasSubstr("counted with identity v2 and id key"));
  EXPECT_THAT(Import(file, "uv:all" + KeyFlag("other"), 1), HasSubstr("cannot change"));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));

  Import(file, "uv:all");
  EXPECT_TRUE(Answers("uv:all") == before);
  EXPECT_TRUE(IsExact("uv:all", "2024-03-01 WHERE page /"));
  EXPECT_THAT(Import(file, "uv:all" + KeyFlag()), HasSubstr("2 already there"));
}

}  // namespace
}  // namespace footfall::test
