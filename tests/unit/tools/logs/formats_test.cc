#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "unit/tools/logs/scan.h"

namespace footfall::importer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string LogLine(const std::string& start, const std::string& end = "") {
  return start + R"( [07/Nov/2026:10:00:00 +0000] "GET /a[1] HTTP/1.1" 200 5)" + end + "\n";
}

TEST(CommonLogTest, FindsTheClientWhateverSurroundsIt) {
  for (const char* start :
       {"10.0.0.1 - -", "10.0.0.1 - Ann Lee", "10.0.0.1 -", "10.0.0.1",
        "shop.example:443 10.0.0.1 - -", "10.9.9.9 10.0.0.1 - -", "10.0.0.1 shop.example - -",
        "10.0.0.1, 10.8.8.8, 10.9.9.9 - -", "10.0.0.1,10.9.9.9 - -", "10.0.0.1:5123 - -",
        "::ffff:10.0.0.1 - -", "10.0.0.1 - [10.0.0.1] - -",
        "Nov  7 10:00:00 web haproxy[7]: 10.0.0.1:5123",
        "Nov  7 10:00:00 web nginx[7]: 10.0.0.1 - -"}) {
    EXPECT_EQ(Visitors(LogLine(start)), OnTheSeventh({"10.0.0.1"})) << start;
  }
  EXPECT_EQ(Visitors(LogLine("pc7.example - -")), OnTheSeventh({"pc7.example"}));
}

TEST(CommonLogTest, NamesItsFields) {
  const std::string line =
      LogLine("shop 10.0.0.1 - Ann Lee", R"( "-" "Bot \"x\" 1.0" "10.1.1.1, 10.2.2.2" u7)");
  EXPECT_EQ(Visitors(line, By({"ip", "user_agent"})), OnTheSeventh({R"(10.1.1.1|Bot \"x\" 1.0)"}));
  EXPECT_EQ(Visitors(line, By({"vhost", "peer", "user", "referer", "extra2"})),
            OnTheSeventh({"shop|10.0.0.1|Ann Lee||u7"}));
  EXPECT_EQ(Visitors(line, By({"X-Forwarded-For"})), OnTheSeventh({"10.1.1.1"}));
  EXPECT_THAT(Scan(line, By({"cookie"})).error,
              HasSubstr(R"(no field "cookie"; choose --visitor)"));
  EXPECT_THAT(Scan(line, By({"extra3"})).account.first_unreadable,
              ElementsAre(StartsWith(R"(log:1: the line has no "extra3")")));
}

TEST(CommonLogTest, TakesNoPortOrPrefixForPartOfTheClient) {
  EXPECT_EQ(Visitors(LogLine("2001:db8::1:51234") + LogLine("2001:db8::1:7") +
                     LogLine("::ffff:10.0.0.1:80") + LogLine("pc7.example:51234 - -") +
                     LogLine("sha1:12 - -")),
            OnTheSeventh({"2001:db8::1", "2001:db8::1:7", "10.0.0.1", "pc7.example", "sha1:12"}));
  for (const std::string client : {"a.log:10.0.0.1", "7:10.0.0.1", "a.log:2001:db8::1"}) {
    EXPECT_THAT(Scan(LogLine(client + " - -")).account.first_unreadable,
                ElementsAre("log:1: the visitor \"" + client + "\" is not an address"));
  }
}

TEST(CommonLogTest, RefusesAFieldThatIsNotInItsPlace) {
  const std::string timed = LogLine("10.0.0.1 - -", R"( 0.25 "/from" "Bot" u7)");
  EXPECT_THAT(Scan(timed, By({"ip", "User Agent"})).account.first_unreadable,
              ElementsAre(StartsWith(R"(log:1: the line has no "User Agent")")));
  EXPECT_EQ(Visitors(timed, By({"extra1"})), OnTheSeventh({"Bot"}));

  const std::string log =
      LogLine("10.0.0.1 - -", R"( "-" "Bot" 412)") + LogLine("10.0.0.1 - -", R"( "-" "Bot" "-")");
  const Account account = Scan(log, By({"x-forwarded-for"})).account;
  EXPECT_THAT(account.first_unreadable,
              ElementsAre(StartsWith(R"(log:1: the visitor "412" is not)")));
  EXPECT_EQ(account.without_visitor, 1);
}

TEST(CommonLogTest, CountsALineWithAnUnclosedQuote) {
  EXPECT_EQ(Visitors(LogLine("10.0.0.1 - -", R"( "-" "Bot)"), By({"user-agent"})),
            OnTheSeventh({"Bot"}));
}

TEST(CommonLogTest, AccountsForEveryLine) {
  std::string log = LogLine("10.0.0.1 - ann") + LogLine("10.0.0.2 - -") + "\n# rotated\n";
  for (int i = 0; i < 7; ++i) log += "2026/11/07 10:00:00 [error] 7#7: open() \"/x\" failed\n";
  const Account account = Scan(log, By({"user"})).account;
  EXPECT_EQ(account.visits, 1);
  EXPECT_EQ(account.without_visitor, 1);
  EXPECT_EQ(account.unreadable, 7);
  ASSERT_EQ(account.first_unreadable.size(), 5);
  EXPECT_THAT(account.first_unreadable[0], StartsWith("log:5: \"2026/11/07"));
}

TEST(W3cTest, FollowsEachFieldsLineAndReadsUtc) {
  EXPECT_EQ(Visitors("#Version: 1.0\n#Fields: date time s-ip c-ip\n"
                     "2026-11-06 16:00:00 10.9.9.9 10.0.0.1\n"
                     "#Fields: c-ip cs(User-Agent) time date\n"
                     "10.0.0.2\tA B\t15:59:59\t2026-11-07\n"
                     "10.0.0.3 \"A B\" 15:59:59 2026-11-07\n",
                     {}, "Asia/Shanghai"),
            OnTheSeventh({"10.0.0.1", "10.0.0.2", "10.0.0.3"}));
}

TEST(W3cTest, RefusesALineWhoseValuesHaveMoved) {
  EXPECT_THAT(Scan("#Fields: date cs-username c-ip\n2026-11-07 Ann Lee 10.0.0.1\n")
                  .account.first_unreadable,
              ElementsAre(HasSubstr("does not have the 3 values")));
  EXPECT_THAT(Scan("#Fields: date s-ip\n").error, StartsWith("log:1: no client address"));
}

TEST(JsonLinesTest, KnowsTheUsualLogs) {
  const Scanned scanned = Scan(R"(
{"ts":1794045600.25,"request":{"remote_ip":"10.9.9.9","client_ip":"10.0.0.1"}}
{"ts":1794045600,"request":{"remote_addr":"[2001:db8::1]:443"}}
{"ts":1794045600,"msg":"certificate renewed"}
{"time_local":"07/Nov/2026:10:00:00 +0000","remote_addr":"10.0.0.2"}
{"date":"2026-11-07","time":"10:00:00","c-ip":"10.0.0.3"}
{"@timestamp":"2026-11-07T10:00:00Z","client.ip":"10.0.0.4"}
{"ts":1794045600,"ip":"10.0.0.5"
)");
  EXPECT_EQ(scanned.days,
            OnTheSeventh({"10.0.0.1", "2001:db8::1", "10.0.0.2", "10.0.0.3", "10.0.0.4"}));
  EXPECT_EQ(scanned.account.without_visitor, 1);
  EXPECT_THAT(scanned.account.first_unreadable, ElementsAre(StartsWith("log:8: ")));
}

TEST(JsonLinesTest, FollowsPathsToStringsNumbersAndLists) {
  const std::string line =
      R"({"day":20261107,"u":{"id":18446744073709551615,"Agent":["caf\u00e9"],"no":null}})";
  EXPECT_EQ(Visitors(line, By({"u.id", "u.agent", "u.no"})),
            OnTheSeventh({"18446744073709551615|café|"}));
  EXPECT_THAT(Scan(line, By({"u"})).error, HasSubstr(R"(no field "u")"));
  EXPECT_THAT(Scan(line, By({"u.id", "u.agnet"})).error,
              HasSubstr(R"(no field "u.agnet"; choose --visitor from "day", "u.id")"));
}

TEST(CsvTest, ReadsQuotedCells) {
  EXPECT_EQ(Visitors("\"A\nnote\",User ID,date\n\"a,\n\n# b\", \"o\"\"k\" ,2026-11-07\n"
                     "5\" disk,#7,2026-11-07",
                     By({"user_id"})),
            OnTheSeventh({"o\"k", "#7"}));
}

TEST(CsvTest, AStrayQuoteCostsOnlyItsOwnRow) {
  const std::string start = "date,ip,note\n2026-11-07,a,\"oops\n";
  for (const char* last : {"15\"", "\"x\"", "x"}) {
    const Scanned scanned = Scan(start + "2026-11-07,b,x\n2026-11-07,c," + last + '\n');
    EXPECT_EQ(scanned.days, OnTheSeventh({"b", "c"}));
    EXPECT_THAT(scanned.account.first_unreadable, ElementsAre("log:2: a quote is never closed"));
  }
  EXPECT_EQ(Scan(start + "no\nrows\n").account.unreadable, 3);
  EXPECT_THAT(Scan("note,ip,date\n\"two\nlines\",a,2026-11-07").entries,
              ElementsAre("2026-11-07 -1 a [] \"two\nlines\",a,2026-11-07..."));
}

TEST(CsvTest, TakesItsHeaderFromTheColumns) {
  const ScanOptions options{.columns = {"status", "time", "ip", "user-agent"}};
  EXPECT_EQ(Visitors("200|1794045600000|a|Mozilla/5.0 (KHTML, like Gecko)\n"
                     "404|1794045600000|b|Mozilla/5.0 (X11)\n",
                     options),
            OnTheSeventh({"a"}));
  EXPECT_THAT(Scan("a,b\n", options).error, HasSubstr("the 4 cells of --columns"));
}

TEST(W3cTest, TakesQuotesOffEveryLine) {
  EXPECT_EQ(Visitors("#Fields: date id cs(User-Agent)\n2026-11-07 \"v\" \"A B\"\n"
                     "2026-11-07 \"v\" \"A\"\n2026-11-07\t\"v\"\t\"A\"\n",
                     By({"id"})),
            OnTheSeventh({"v"}));
}

TEST(W3cTest, ObeysWhatTheFileSaysOfItsZone) {
  const std::string log = "#GMT-Offset: -0500\n#Fields: date time c-ip\n2026-11-06 20:00:00 a\n";
  EXPECT_EQ(Visitors(log), OnTheSeventh({"a"}));
  EXPECT_TRUE(Visitors(log, {.input_zone = calendar::Zone()}).contains("2026-11-06"));
  EXPECT_THAT(Scan("#GMT-Offset: EST\n#Fields: date c-ip\n").error, HasSubstr("not an offset"));
  EXPECT_EQ(Visitors("#Fields: date-local time-local c-ip\n2026-11-07 00:30:00 a\n", {},
                     "America/Chicago"),
            OnTheSeventh({"a"}));
}

TEST(W3cTest, DatesTimesOfDayFromTheDirective) {
  EXPECT_EQ(Visitors("#Date: 2026-11-06 23:00:00\n#Fields: time c-ip\n"
                     "23:59:58 a\n00:00:01 b\n23:59:59 c\n00:00:02 d\n"),
            (VisitorsByDay{{"2026-11-06", {"a", "c"}}, {"2026-11-07", {"b", "d"}}}));
}

TEST(JsonLinesTest, ReadsPastTheFaultsOfATemplate) {
  for (const std::string fault :
       {R"("\x22\xE4")", "\"\xd6\xd0\"", "", "-", "0.1, 0.2", "007", R"("a "b" c")", "[]", "{}"}) {
    EXPECT_EQ(Visitors(fmt::format(R"({{"x":{0},"day":20261107,"ip":"a","y":{0}}})", fault)),
              OnTheSeventh({"a"}))
        << fault;
  }
  EXPECT_EQ(Visitors(R"({"ts":1.7940456e9,"id":"\xC3\xA9\ud83d\ude00"})", By({"id"})),
            OnTheSeventh({"é😀"}));
}

TEST(JsonLinesTest, ReadsArraysAndIndentedObjects) {
  const std::string a = R"({"day":20261107,"ip":"a","note":"}]\""})";
  const std::string b = "{\n  \"day\": 20261107,\n  \"ip\": \"b\"\n}";
  EXPECT_EQ(Visitors('[' + a + ',' + b + ']'), OnTheSeventh({"a", "b"}));
  EXPECT_EQ(Visitors(b + '\n' + a), OnTheSeventh({"a", "b"}));
  EXPECT_EQ(Scan("[\n" + a + ",\n").error, "log: the JSON array is cut short");
}

TEST(JsonLinesTest, KnowsCaddyAndCloudflare) {
  EXPECT_EQ(
      Visitors(R"({"ts":"2026/11/06 18:00:00","request":{"remote_ip":"a"}})", {}, "Asia/Tokyo"),
      OnTheSeventh({"a"}));
  EXPECT_EQ(Visitors(R"({"ClientIP":"a","EdgeStartTimestamp":1794045600000000000})"),
            OnTheSeventh({"a"}));
  const Account account =
      Scan(R"({"day":20261107,"request":{"remote_ip":"a","headers":{}}})").account;
  EXPECT_EQ(account.left_out[Reason::kRobots], 1);
}

TEST(ContainerLogTest, TakesOffWrappersAndJoinsParts) {
  for (const char* log : {
           R"({"log":"starting\n","stream":"stderr","time":"2026-11-01T00:00:00Z"}
{"log":"{\"day\":20261107,","stream":"stdout","time":"2026-11-01T00:00:00Z"}
{"log":"\"ip\":\"a\"}\n","stream":"stdout","time":"2026-11-01T00:00:00Z"})",
           R"(2026-11-01T00:00:00.5Z stdout P {"day":20261107,
2026-11-01T00:00:00.5Z stderr F starting
2026-11-01T00:00:00.5Z stdout F "ip":"a"})"}) {
    EXPECT_EQ(Visitors(log), OnTheSeventh({"a"}));
    EXPECT_EQ(Scan(log).account.left_out[Reason::kStderr], 1);
  }
}

TEST(GrowingFileTest, DeliversAtOnceWhatAScanDoes) {
  const std::string lines[] = {"rotated\n", LogLine("10.0.0.1 - -"), "junk\n",
                               LogLine("10.0.0.2 - -", R"( "-" "curl/8")")};
  Scanned grown;
  Scanner scanner({}, calendar::Zone());
  const std::unique_ptr<GrowingFile> file = scanner.Open("log", grown);
  std::string all;
  for (const std::string& line : lines) {
    ASSERT_TRUE(file->Read(line).ok());
    EXPECT_EQ(grown.entries, Scan(all += line).entries);
  }
  EXPECT_THAT(grown.entries, ElementsAre(StartsWith("2026-11-07 1794045600000 10.0.0.1 [page="),
                                         StartsWith("2026-11-07 1794045600000 - [] 10.0.0.2")));
  EXPECT_THAT(scanner.account().first_unreadable,
              ElementsAre(StartsWith("log:1: "), StartsWith("log:3: ")));
}

TEST(CsvTest, RefusesRowsThatWouldCountTheWrongVisitor) {
  EXPECT_THAT(Scan("date,path,ip\n2026-11-07,/a,b,10.0.0.1\n2026-11-07,/,<b>10.0.0.1</b>\n"
                   "2026-11-07,/,1.23457E+17\n2026-11-07,/\n")
                  .account.first_unreadable,
              ElementsAre(HasSubstr("4 cells"), HasSubstr("not an address"),
                          HasSubstr("rounded number"), HasSubstr("has no")));
}

TEST(CsvTest, TakesNoWordForNothingAsAVisitor) {
  const Scanned scanned = Scan(
      "day,email address\n20261107,\n20261107,NULL\n20261107,\\N\n"
      "20261107,#N/A\n20261107,a@b.example\n",
      By({"email_address"}));
  EXPECT_EQ(scanned.days, OnTheSeventh({"a@b.example"}));
  EXPECT_EQ(scanned.account.without_visitor, 4);
}

TEST(CsvTest, ReadsTimesWithoutAnOffsetInTheGivenZone) {
  const std::string table = "Date,Time,IP\n2026-11-06,16:00,10.0.0.1\n";
  EXPECT_TRUE(Visitors(table, {}, "Asia/Shanghai").contains("2026-11-06"));
  EXPECT_EQ(Visitors(table, {.input_zone = calendar::Zone()}, "Asia/Shanghai"),
            OnTheSeventh({"10.0.0.1"}));
}

TEST(ImportZoneTest, IsUtcWhereTheNamesSaySo) {
  for (const char* file : {R"({"date":"2026-11-06","time":"16:00:00","c-ip":"a"})",
                           "date,time,c_ip\n2026-11-06,16:00:00,a\n"}) {
    EXPECT_EQ(Visitors(file, {}, "Asia/Shanghai"), OnTheSeventh({"a"})) << file;
  }
  const auto layout = [](const std::string& name, const std::string& time = "2026-11-06 16:00") {
    const std::string table = "ip," + name + "\na," + time;
    return Scan(table, {.fields = {.time = {name}}}, "Asia/Shanghai").account.layouts.at(0);
  };
  for (const char* name : {"Time (UTC)", "utc_time", "date_gmt"}) {
    EXPECT_THAT(layout(name), testing::EndsWith("taken to be in UTC"));
  }
  for (const char* name : {"time", "Time (UTC+8)", "UTC+8 time", "outcome_at"}) {
    EXPECT_THAT(layout(name), testing::EndsWith("taken to be in Asia/Shanghai"));
  }
  EXPECT_EQ(layout("ts", "2026-11-06T16:00Z"), R"(CSV, with visitor "ip" and time "ts")");
}

TEST(CsvTest, CountsTheLinesAboveTheHeader) {
  EXPECT_EQ(Scan("Visits\n\n2026-11-07,a\ndate,ip\n2026-11-07,b\n").account.above_header, 2);
}

TEST(CsvTest, StopsAtAnAmbiguousDate) {
  const std::string table = "date,ip\n25/11/2026,10.0.0.1\n07/11/2026,10.0.0.1\n";
  EXPECT_THAT(Scan(table).error, StartsWith(R"(log:3: the date in "07/11/2026" is ambiguous)"));
  EXPECT_TRUE(Visitors(table, {.date_format = "%d/%m/%Y"}).contains("2026-11-07"));
}

TEST(DetectionTest, SaysWhyAFileFitsNoFormat) {
  for (const auto& [bytes, cause] : std::map<std::string, std::string>{
           {"Report, final\nwho;when;page\n", R"(choose --visitor from "who", "when", "page")"},
           {"2026-11-07,10.0.0.1\n", "no header"},
           {"date,ip,ip\n", "more than one column"},
           {"a 1794045600 Mozilla/5.0 (X11; KHTML, like Gecko)\n", "to --log-format"},
           {"hello\n", R"(the first line is "hello")"}}) {
    EXPECT_THAT(Scan(bytes).error, HasSubstr(cause));
  }
}

TEST(DetectionTest, KeepsToTheGivenFormat) {
  EXPECT_EQ(Scan(LogLine("10.0.0.1 - -"), {.format = Format::kJson}).account.unreadable, 1);
  EXPECT_THAT(Scan("date,ip\n", {.format = Format::kTsv}).error,
              HasSubstr("does not start a table"));
}

}  // namespace
}  // namespace footfall::importer
