#include <sstream>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"
#include "sketch/hll/bounds.h"
#include "support/paths.h"
#include "tools/export/restore.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

class ExportTest : public testing::Test {
 protected:
  ExportTest() {
    server_.Start({"--series", "uv* count-views yes"});
    for (const char* line : {"UV.VISIT uv:a 2024-03-01 ann page /", "UV.ADD uv:a 2024-03-03 cy",
                             "UV.VISIT uv:a 2024-03-01 ann page /", "PFADD uv:b:20240302 di"})
      Run(line);
  }

  // Returns what was printed.
  std::string Export(std::string_view flags, int status = 0, std::string_view redirection = "") {
    Words argv = {"sh",
                  "-c",
                  fmt::format("exec \"$@\" {}", redirection),
                  "sh",
                  "env",
                  "-u",
                  "REDISCLI_AUTH",
                  ProgramPath(),
                  "export",
                  "-p",
                  std::to_string(server_.port())};
    for (const std::string& flag : Split(flags)) argv.push_back(flag);
    ChildProcess program(argv);
    EXPECT_EQ(program.Wait(), status) << program.Output();
    return program.Output();
  }

  absl::Status Restore(std::string_view file, const std::string& name = "", bool dry_run = false) {
    io::StringSource text(file);
    importer::Client client({.port = static_cast<std::uint16_t>(server_.port())});
    std::ostringstream out;
    absl::Status status =
        RestoreSketches(text, client, {.new_name = name, .dry_run = dry_run}, out);
    report_ = out.str();
    return status;
  }

  Reply Run(std::string_view command) { return server_.Connect().Run(command); }

  FootfallProcess server_;
  std::string report_;
};

TEST_F(ExportTest, WritesEachStepWithItsStatusAndNoNumberThatIsUnknown) {
  EXPECT_EQ(Export("--period 2024-03-01..2024-03-02"),
            "series,period,visitors,low,high,views,status,exact\n"
            "\"uv:a\",2024-03-01,1,1,1,2,ok,0\n"
            "\"uv:a\",2024-03-02,,,,,missing,\n"
            "\"uv:b\",2024-03-01,,,,,missing,\n"
            "\"uv:b\",2024-03-02,1,1,1,,ok,0\n");
  EXPECT_EQ(Export("--series uv:a --period 2024-03 --step month --format jsonl"),
            R"({"series":"uv:a","period":"2024-03","visitors":2,"low":2,"high":null,"views":3,)"
            "\"status\":\"partial\",\"exact\":0}\n");
  EXPECT_EQ(Export("--series *a --period 2024-03-01..2024-03-03 --by page"),
            "series,period,value,visitors,low,high,views,status,exact\n"
            "\"uv:a\",2024-03-01,\"/\",1,1,1,2,ok,0\n"
            "\"uv:a\",2024-03-02,,,,,,missing,\n"
            "\"uv:a\",2024-03-03,,,,,,partial,\n");
}

TEST_F(ExportTest, GivesTheServersBoundsAndExactnessAtHighPrecision) {
  Run("UV.VISIT uv:c 2024-02-29 ann page /old");
  Run("UV.POLICY SET uv:c precision high");
  std::vector<Words> visits;
  visits.reserve(20'000);
  for (int i = 0; i < 20'000; ++i) {
    const char* page = i < 1000 ? "/few" : (i < 2500 ? "/some" : "/many");
    visits.push_back({"UV.VISIT", "uv:c", "2024-03-01", std::to_string(i), "page", page});
    if (i < 3000) visits.push_back({"UV.VISIT", "uv:c", "2024-03-02", std::to_string(i)});
  }
  server_.Connect().Pipeline(visits);
  const auto estimate = [&](const std::string& question) {
    const Reply report = Run("UV.REPORT uv:c 2024-03-01" + question);
    const std::int64_t count = report.elements.at(1).integer();
    EXPECT_GT(report.elements.at(3).integer(), static_cast<std::int64_t>(hll::BoundsOf(count).low));
    return fmt::format("{},{},{},{},ok,0\n", count, report.elements.at(3).integer(),
                       report.elements.at(5).integer(), report.elements.at(7).integer());
  };

  EXPECT_THAT(Export("--series uv:c --period 2024-02-29..2024-03-02"),
              testing::EndsWith("02-29,1,1,1,1,ok,0\n\"uv:c\",2024-03-01," + estimate("") +
                                "\"uv:c\",2024-03-02,3000,3000,3000,3000,ok,1\n"));
  const std::string pages = Export("--series uv:c --period 2024-02-29..2024-03-02 --by page");
  for (const std::string& line :
       Words{"\"/old\",1,1,1,1,ok,0\n", "\"/some\",1500,1500,1500,1500,ok,1\n",
             "\"/few\",1000,1000,1000,1000,ok,1\n", "\"(none)\",3000,3000,3000,3000,ok,1\n"})
    EXPECT_THAT(pages, HasSubstr(line));
  // So large a row is exact only until the server has merged its parts.
  EXPECT_THAT(pages, testing::AnyOf(HasSubstr("\"/many\",17500,17500,17500,17500,ok,1\n"),
                                    HasSubstr("\"/many\"," + estimate(" WHERE page /many"))));
  EXPECT_THAT(Export("--series uv:c --period 2024-03-02..2024-03-03 --step month"),
              testing::EndsWith(",3000,3000,,3000,partial,1\n"));
}

TEST_F(ExportTest, NamesStayText) {
  for (const char* page : {"=1+1", "a,\"b\"\nc", "\xb2\xe2", "é"})
    server_.Connect().Call({"UV.VISIT", "uv:c", "2024-03-01", "ann", "page", page});
  const std::string csv = Export("--series uv:c --period 2024-03-01 --by page");
  for (const char* field : {",\"'=1+1\",", ",\"a,\"\"b\"\"\nc\",", R"(,"\xb2\xe2",)", ",\"é\","})
    EXPECT_THAT(csv, HasSubstr(field));
  const std::string json = Export("--series uv:c --period 2024-03-01 --by page --format jsonl");
  for (const char* field : {R"("=1+1")", R"("a,\"b\"\nc")", R"("\\xb2\\xe2")", "\"é\""})
    EXPECT_THAT(json, HasSubstr(field));
}

TEST_F(ExportTest, SaysWhatIsWrong) {
  EXPECT_THAT(Export("", 1), HasSubstr("give --period"));
  EXPECT_THAT(Export("--period soon", 1), HasSubstr("invalid period"));
  EXPECT_THAT(Export("--period 7d --step hour", 1), HasSubstr("not day, week or month"));
  EXPECT_THAT(Export("--period 7d --series uv:x", 1), HasSubstr("no series matches"));
  EXPECT_THAT(Export("--period 7d --sketches --by page", 1), HasSubstr("takes no --step"));
  EXPECT_THAT(Export("--period 2024-03 --by pgae"), HasSubstr("has the dimension \"pgae\""));
  EXPECT_THAT(Export("--period 7d", 1, ">/dev/full"), HasSubstr("No space left on device"));
}

TEST_F(ExportTest, SketchesOfAnySizeAndNameComeBackOnceHoweverOftenTheyAreImported) {
  const std::string name = "uv:\xff";
  std::vector<Words> visits;
  visits.reserve(1500);
  for (int i = 0; i < 1500; ++i) {
    visits.push_back(
        {"UV.VISIT", name, "2024-03-01", std::to_string(i), "page", fmt::format("{:x<1000}", i)});
  }
  server_.Connect().Pipeline(visits);
  constexpr char kPages[] = "--period 2024-03 --by page";
  const std::string pages = Export(kPages);
  ASSERT_GT(pages.size(), 1 << 20);

  const std::string file = Export("--period all --sketches");
  EXPECT_TRUE(importer::StartsLikeSketchExport(file.substr(0, 64)));
  EXPECT_FALSE(importer::StartsLikeSketchExport(Export("--period today --format jsonl")));
  for (const std::string& each : Words{"uv:a", "uv:b", name})
    server_.Connect().Call({"UV.DEL", each, "all"});
  EXPECT_EQ(Restore(file, "", /*dry_run=*/true), absl::OkStatus());
  EXPECT_EQ(Run("DBSIZE"), Integer(0));

  EXPECT_EQ(Restore(file + file), absl::OkStatus());
  EXPECT_THAT(report_, HasSubstr("\"uv:a\": 2 days and roll-ups restored, 0 already there"));
  EXPECT_THAT(report_, HasSubstr("\"uv:a\": 0 days and roll-ups restored, 2 already there"));
  EXPECT_TRUE(Export(kPages) == pages);
}

TEST_F(ExportTest, AnImportRenamesOneSeriesAndReportsConflictsAndDamage) {
  const std::string file = Export("--series uv:a --period all --sketches");
  Run("UV.ADD uv:new 2024-03-01 zed");
  EXPECT_TRUE(absl::IsAborted(Restore(file, "uv:new")));
  EXPECT_THAT(report_, HasSubstr("other data for 2024-03-01"));
  EXPECT_EQ(Run("UV.COUNT uv:new 2024-03"), Integer(2));

  const auto error_of = [&](std::string_view text) {
    return std::string(Message(Restore(text, "uv:other")));
  };
  EXPECT_THAT(error_of(Export("--period all --sketches")), HasSubstr("has several"));
  EXPECT_EQ(Run("UV.COUNT uv:other all"), Null());
  EXPECT_THAT(error_of(file.substr(0, file.rfind('{'))), HasSubstr("cut short"));
  EXPECT_THAT(error_of(file.substr(0, 100)), HasSubstr("line 2: it is cut short"));
}

}  // namespace
}  // namespace footfall::test
