// Each line of a log counts once, however it reaches the importer.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <string>
#include <thread>

#include <absl/time/clock.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "integration/harness/server_process.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

class ImportOnceTest : public testing::Test {
 protected:
  ImportOnceTest() { server_.Start(flags_); }

  std::string File(std::string_view name) const { return files_.path() / name; }

  // Lines with those numbers. Each has its own visitor, and one of three pages.
  static std::string Lines(int first, int count, std::string_view time = "01/Mar/2024:10:00:00") {
    std::string text;
    for (int i = first; i < first + count; ++i) {
      text += fmt::format(
          "203.0.{}.{} - - [{} +0000] \"GET /p{}?n={} HTTP/1.1\" 200 5 \"-\" \"Mozilla/5.0 (X11; "
          "Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0\"\n",
          i / 256, i % 256, time, i % 3, i);
    }
    return text;
  }

  Words Command(std::string_view flags) const {
    return Split(
        fmt::format("{} import -p {} --series uv {}", ProgramPath(), server_.port(), flags));
  }
  std::string Import(const std::string& text, std::string_view flags = "", int status = 0) {
    WriteFile(File("input"), text);
    ChildProcess program(Command(flags), File("input"));
    EXPECT_EQ(program.Wait(), status) << program.Output();
    return program.Output();
  }

  Reply Run(std::string_view command) { return server_.Connect().Run(command); }
  // -1 for nil. The counters and the rows must agree.
  std::int64_t Views(const std::string& period = "all") {
    const std::vector<Reply> replies = server_.Connect().Pipeline(
        {{"MULTI"}, {"UV.REPORT", "uv", period}, {"UV.BREAKDOWN", "uv", period, "page"}, {"EXEC"}});
    const Reply& total = replies.back().elements.at(0).elements.at(7);
    if (total == Null()) return -1;
    std::int64_t in_rows = 0;
    for (const Reply& line : replies.back().elements.at(1).elements)
      in_rows += line.elements.at(2).integer();
    EXPECT_EQ(in_rows, total.integer());
    return in_rows;
  }

  const Words flags_ = Split("--appendonly yes --series 'uv* count-views yes'");
  TempDirectory files_;
  FootfallProcess server_;
};

TEST_F(ImportOnceTest, AFileThatIsImportedAgainOrHasGrownAddsOnlyItsNewLines) {
  EXPECT_THAT(Import(Lines(0, 10)), HasSubstr("merged\n"));
  EXPECT_THAT(Import(Lines(0, 10)), HasSubstr("already counted"));
  EXPECT_THAT(Import(Lines(0, 9000)), HasSubstr("merged 8990 new"));
  server_.Kill();
  server_.Start(flags_);
  Import(Lines(0, 100));
  Import(Lines(0, 9001) + Lines(0, 5, "02/Mar/2024:00:00:00"));
  EXPECT_EQ(Views("2024-03-01"), 9001);
  EXPECT_EQ(Views("2024-03-02"), 5);
}

TEST_F(ImportOnceTest, AHalfWrittenLastLineIsKnownWhenItIsWhole) {
  const std::string text = Lines(0, 4);
  Import(text.substr(0, text.size() - 1));
  Import(text.substr(0, text.size() - 20));
  Import(Lines(0, 6));
  EXPECT_EQ(Views(), 6);
}

TEST_F(ImportOnceTest, TwoServersLogsAddUpEvenIfTheyBeginAlike) {
  for (int round = 0; round < 2; ++round) {
    Import(Lines(0, 20));
    Import(Lines(0, 1) + Lines(100, 10));
    Import(Lines(200, 5));
    EXPECT_EQ(Views(), 36);
  }
}

TEST_F(ImportOnceTest, CopiesAndJoinedFilesAreKnown) {
  WriteFile(File("a"), Lines(0, 20));
  WriteFile(File("b"), Lines(20, 20));
  ASSERT_EQ(ChildProcess({"gzip", "--keep", File("a")}).Wait(), 0);
  Import("", fmt::format("{} {} {}", File("a"), File("b"), File("a.gz")));
  Import(Lines(0, 45));
  EXPECT_EQ(Views(), 45);
}

TEST_F(ImportOnceTest, KnownLinesInAnotherOrderOrUnderOtherFiltersAreRefused) {
  Import(Lines(0, 40));
  EXPECT_THAT(Import(Lines(20, 20) + Lines(0, 20), "", 2), HasSubstr("imported from another file"));
  EXPECT_THAT(Import(Lines(0, 50), "--all-requests", 2),
              HasSubstr("other filters or flags; use --replace"));
  EXPECT_EQ(Views(), 40);
}

TEST_F(ImportOnceTest, NewLinesAfterAShorterCopyAreNotTakenForKnown) {
  Import(Lines(0, 1000));
  EXPECT_THAT(Import(Lines(0, 600) + Lines(2000, 300), "", 2), HasSubstr("another file"));
}

TEST_F(ImportOnceTest, ATableOfDatesThatGrewAtItsTopIsRefused) {
  std::string rows;
  for (int i = 0; i < 100; ++i) rows += fmt::format("2024-03-01,{}\n", i);
  Import("date,user\n" + rows, "--visitor user");
  Import("date,user\n2024-03-01,new\n" + rows, "--visitor user", 2);
  EXPECT_EQ(Views(), 100);
}

TEST_F(ImportOnceTest, AnotherZoneMovesNoKnownLineToAnotherDay) {
  const std::string table = "time,user\n2024-03-01 10:00,ann\n2024-03-01 23:00,bob\n";
  Import(table, "--visitor user");
  Import(table, "--visitor user --input-time-zone America/Los_Angeles", 2);
  EXPECT_EQ(Views(), 2);
}

TEST_F(ImportOnceTest, ReplaceSparesAMiddleDayThatLacksLinesAndAnEndThatNothingVouchesFor) {
  const std::string ends =
      Lines(0, 1, "29/Feb/2024:10:00:00") + Lines(0, 1, "02/Mar/2024:10:00:00");
  Import(Lines(0, 30));
  Run("PFADD uv:20240302 ann bob");
  EXPECT_THAT(Import(ends + Lines(20, 10), "--replace", 2), HasSubstr("2 of 3 days were refused"));
  EXPECT_EQ(Views("2024-03-01"), 30);
  EXPECT_EQ(Run("PFCOUNT uv:20240302"), Integer(2));
}

TEST_F(ImportOnceTest, AFollowerLooksBehindALinkAndPastStrayFilesButDoublesNothing) {
  std::filesystem::create_directory(File("pod"));
  std::filesystem::create_symlink("pod/0.log", File("live.log"));
  WriteFile(File("pod/0.log.1"), Lines(0, 30));
  WriteFile(File("pod/0.log"), Lines(30, 70) + Lines(0, 5, "02/Mar/2024:10:00:00"));
  WriteFile(File("pod/0.log.2"), Lines(0, 2, "03/Mar/2024:10:00:00"));
  std::string numbers;
  for (int i = 0; i < 200; ++i) numbers += "7\n";
  WriteFile(File("pod/0.log.3"), numbers);
  Import(Lines(0, 100));
  ChildProcess follower(Command("--follow " + File("live.log")));
  WaitUntil("it has caught up",
            [&] { return !follower.Running() || follower.Output().ends_with("Following.\n"); });
  EXPECT_THAT(follower.Output(), HasSubstr("2024-03-01 is left out"));
  EXPECT_EQ(Views(), 107);
}

TEST_F(ImportOnceTest, ViewsAreNotAddedToADayThatTheApplicationCounts) {
  Run("UV.VISIT uv 2024-03-01 ann page /p0");
  EXPECT_THAT(Import(Lines(0, 3), "", 2), HasSubstr("--no-views"));
  EXPECT_EQ(Views(), 1);
  Import(Lines(0, 3), "--no-views");
  EXPECT_EQ(Run("UV.COUNT uv 2024 WHERE page /p0"), Integer(2));
  EXPECT_EQ(Run("GET pv:20240301"), Bulk("1"));
  EXPECT_EQ(Run("UV.BREAKDOWN uv 2024 page").elements.at(0).elements.at(2), Null());
}

TEST_F(ImportOnceTest, TotalsAloneAreAPlainMerge) {
  for (int round = 0; round < 2; ++round)
    Import(Lines(0, 3), "--all-requests --no-dimensions --no-views");
  EXPECT_EQ(Run("UV.COUNT uv 2024"), Integer(3));
  EXPECT_EQ(Views(), -1);
  EXPECT_EQ(Run("UV.DIMENSIONS uv 2024"), Array({}));
}

TEST_F(ImportOnceTest, DaysThatWentIntoRollUpsKeepTheirBookmarks) {
  Import(Lines(0, 10));
  Run("UV.POLICY SET uv* keep-days 7 all-time yes");
  Run("UV.POLICY APPLY uv*");
  ASSERT_EQ(Run("EXISTS uv:20240301"), Integer(0));
  for (int round = 0; round < 2; ++round)
    Import(Lines(0, 12) + Lines(0, 5, "02/Mar/2024:00:00:00"));
  EXPECT_EQ(Views(), 17);
  EXPECT_THAT(Import(Lines(0, 12), "--replace", 2), HasSubstr("have gone into"));
}

TEST_F(ImportOnceTest, ReplaceRebuildsADayButSparesOneThatTheFilesCutShort) {
  const std::string second_day = Lines(0, 30, "02/Mar/2024:10:00:00");
  Import(Lines(0, 30) + second_day);
  Run("UV.ADD uv 2024-03-02 robot");
  Run("DECR pv:20240302");
  EXPECT_THAT(Import(Lines(15, 15) + second_day, "--replace --exclude path=/p0", 2),
              HasSubstr("that these files lack"));
  EXPECT_EQ(Views("2024-03-01"), 30);
  EXPECT_EQ(Views("2024-03-02"), 20);
  EXPECT_EQ(Run("UV.COUNT uv 2024-03-02"), Integer(20));

  Import(Lines(15, 15), "--replace --force");
  Import(Lines(15, 16));
  EXPECT_EQ(Views("2024-03-01"), 16);
}

TEST_F(ImportOnceTest, HoursAndMinutesAreFilledWhereTheyAreKept) {
  Run("UV.POLICY SET uv* keep-hours 48 keep-minutes 60");
  const auto ago = [](int minutes) {
    return absl::FormatTime("%d/%b/%Y:%H:%M:%S", absl::Now() - absl::Minutes(minutes),
                            absl::UTCTimeZone());
  };
  const std::string text = Lines(0, 4, ago(200)) + Lines(4, 2, ago(20));
  for (int round = 0; round < 2; ++round) Import(text);
  EXPECT_EQ(Run("UV.COUNT uv 30m"), Integer(2));
  EXPECT_EQ(Run("UV.REPORT uv 24h").elements.at(7), Integer(6));
}

TEST_F(ImportOnceTest, AFollowerIsExactThroughRotationsAndKills) {
  const std::string log = File("access.log");
  std::ofstream writer(log, std::ios::app);
  std::optional<ChildProcess> follower(std::in_place, Command("--follow " + log));
  std::mt19937_64 random(1);
  int written = 0;
  const auto write = [&] {
    const int count = 1 + static_cast<int>(random() % 40);
    const std::string text =
        Lines(written, count, written < 600 ? "01/Mar/2024:23:59:59" : "02/Mar/2024:00:00:00");
    const std::size_t cut = random() % text.size();
    writer << text.substr(0, cut) << std::flush;
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 120));
    writer << text.substr(cut) << std::flush;
    written += count;
  };

  for (int step = 0; step < 60; ++step) {
    write();
    const std::string rotated = fmt::format("{}.{}", log, step);
    const std::uint64_t choice = random() % 8;
    if (choice == 0) {
      std::filesystem::rename(log, rotated);
      write();  // It has not yet been told to reopen its log.
      writer = std::ofstream(log, std::ios::app);
    } else if (choice == 1) {
      std::filesystem::copy_file(log, rotated);
      std::filesystem::resize_file(log, 0);
    } else if (choice == 2) {
      ASSERT_TRUE(follower->Running()) << follower->Output();
      follower.emplace(Command("--follow " + log));
    } else if (choice == 3) {
      server_.Kill();
      write();
      server_.Start(flags_);
    }
    if (choice < 2 && random() % 2 == 0) {
      ASSERT_EQ(ChildProcess({"gzip", rotated}).Wait(), 0);
    }
  }
  WaitUntil("every line is counted", [&] { return !follower->Running() || Views() >= written; });
  EXPECT_EQ(Views(), written) << follower->Output();

  // A follower that starts afresh finds nothing to add.
  follower.emplace(Command("--follow " + log));
  WaitUntil("it has caught up", [&] { return follower->Output().ends_with("Following.\n"); });
  EXPECT_EQ(Views(), written) << follower->Output();
}

TEST_F(ImportOnceTest, AFollowerRefusesWhatItCannotDo) {
  EXPECT_THAT(Import("", "--follow", 1), HasSubstr("needs the name of a log"));
  EXPECT_THAT(Import("", "--follow --replace " + File("input"), 1),
              HasSubstr("cannot be used with"));
  EXPECT_THAT(Import("", "--follow " + File("absent"), 1), HasSubstr("No such file"));
}

}  // namespace
}  // namespace footfall::test
