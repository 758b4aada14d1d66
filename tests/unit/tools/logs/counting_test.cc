// Which lines count, as which visitor, and with which labels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sketch/rows/visit.h"
#include "unit/tools/logs/scan.h"

namespace footfall::importer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct Hit {
  std::string peer = "203.0.113.1";
  std::string request = "GET /";
  int status = 200;
  std::string referer = "-";
  std::string agent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
  std::string forwarded_for = "-";
};

std::string LogOf(const std::vector<Hit>& hits) {
  std::string log;
  for (const Hit& hit : hits) {
    log += fmt::format(
        "{} - - [07/Nov/2026:10:00:00 +0000] \"{} HTTP/1.1\" {} 5 \"{}\" \"{}\" \"{}\"\n", hit.peer,
        hit.request, hit.status, hit.referer, hit.agent, hit.forwarded_for);
  }
  return log;
}

bool Counts(const Hit& hit, const ScanOptions& options = {}) {
  return !Visitors(LogOf({hit}), options).empty();
}

TEST(CountingTest, TellsRobotsFromPeople) {
  for (const char* agent :
       {"", "-", "Mozilla/5.0 (compatible; NewBot/1.0)", "curl/8.5.0", "Go-http-client/2.0",
        "kube-probe/1.30", "Mozilla/5.0 (X11) HeadlessChrome/130.0", "Mozilla/5.0",
        "WhatsApp/2.2 A", "Mozilla/5.0+(compatible;+Teoma)", "Reader 2 (+https://reader.example)",
        "Mozilla/5.0 (Linux; Android 13; CUBOT X) (compatible; Googlebot/2.1)"}) {
    EXPECT_FALSE(Counts({.agent = agent})) << agent;
  }
  for (const char* agent :
       {"Mozilla/5.0 (Linux; Android 12; CUBOT_NOTE_7) Chrome/130.0 Mobile Safari/537.36",
        "Mozilla/5.0 (Linux; Android 9; KFMAWI) Silk/130.1 like Chrome/130.0",
        "Mozilla/5.0 (Linux; Android 10) SogouMobileBrowser/5.28", "Lynx/2.9.0 libwww-FM/2.14",
        "Mozilla/5.0+(Windows+NT+10.0)+Chrome/130.0", "Mozilla/5.0%20(iPhone)%20Safari/604.1"}) {
    EXPECT_TRUE(Counts({.agent = agent})) << agent;
  }
  EXPECT_FALSE(Counts({}, {.robots = {"firefox/14[0-9]"}}));
  EXPECT_FALSE(CheckRobotPattern("(").ok());
  EXPECT_FALSE(CheckRobotPattern("a|").ok());
}

TEST(CountingTest, AccountsForEachReasonAndKeepsOnRequest) {
  const std::string log = LogOf({{.request = "GET /water-bottle?from=a.css"},
                                 {.request = "POST /guide.pdf", .status = 304},
                                 {.agent = "Wget/1.21"},
                                 {.request = "GET /a.CSS?v=2"},
                                 {.request = "GET /robots.txt"},
                                 {.status = 301},
                                 {.request = "HEAD /"}});
  const Scanned scanned = Scan(log);
  EXPECT_THAT(scanned.account.LeftOut(), ElementsAre(Pair("robots", 1), Pair("assets", 2),
                                                     Pair("errors", 1), Pair("probes", 1)));
  EXPECT_EQ(scanned.account.lines(), 7);
  EXPECT_EQ(scanned.entries.size(), 7);
  EXPECT_EQ(Scan(log, {.kept = 1 << Reason::kAssets}).account.visits, 4);
  EXPECT_EQ(Scan(log, By({})).account.visits, 7);
}

TEST(CountingTest, JudgesOnlyStatusesOfHttp) {
  EXPECT_EQ(Visitors("day,ip,status\n20261107,a,paid\n20261107,b,1\n20261107,c,200.0\n"
                     "20261107,d,404.0\n20261107,e,4.04E+02\n"),
            OnTheSeventh({"a", "b", "c"}));
}

TEST(CountingTest, SelectsByAnyField) {
  const std::string log =
      LogOf({{"a", "GET /blog/1"}, {"b", "GET /shop?x=1"}, {"c", "GET /admin"}});
  EXPECT_EQ(Visitors(log, {.where = {{"page", "/blog/*"}, {"page", "/shop"}}}),
            OnTheSeventh({"a", "b"}));
  EXPECT_EQ(Visitors(log, {.where = {{"method", "GET"}, {"query.x", "1"}}}), OnTheSeventh({"b"}));
  EXPECT_EQ(Visitors(log, {.exclude = {{"ip", "[ab]"}}}), OnTheSeventh({"c"}));
  EXPECT_THAT(Scan(log, {.where = {{"pgae", "*"}}}).error, HasSubstr("choose --where from"));
}

TEST(VisitorTest, IsTheClientBehindATrustedProxy) {
  const auto client = [](const char* peer, const char* list) {
    const ScanOptions options{.trusted_proxies = {*Network::Parse("198.51.100.128/25")}};
    return *Visitors(LogOf({{.peer = peer, .forwarded_for = list}}), options)
                .begin()
                ->second.begin();
  };
  EXPECT_EQ(client("172.31.0.1", "unknown, 192.168.0.9, 192.0.2.1:80, 192.0.2.2"), "192.0.2.1");
  EXPECT_EQ(client("198.51.100.200", "2001:DB8::1"), "2001:db8::1");
  EXPECT_EQ(client("unix:", "192.0.2.1"), "192.0.2.1");
  EXPECT_EQ(client("::1", "10.0.0.9"), "10.0.0.9");
  EXPECT_EQ(client("198.51.100.100", "192.0.2.1"), "198.51.100.100");
  EXPECT_EQ(client("10.0.0.1", "-"), "10.0.0.1");
  EXPECT_EQ(client("10.0.0.1", "10.0.0.5:8080"), "10.0.0.1");
  EXPECT_EQ(Visitors("day,X-Forwarded-For\n20261107,192.0.2.1\n"), OnTheSeventh({"192.0.2.1"}));
  EXPECT_FALSE(Network::Parse("10.0.0.0/33").ok());
}

TEST(VisitorTest, StopsAtWhatLooksLikeAProxy) {
  const auto log = [](int lines, int peers, int agents) {
    std::vector<Hit> hits(lines);
    for (int i = 0; i < lines; ++i) {
      hits[i].peer = fmt::format("10.0.0.{}", i % peers);
      hits[i].agent += std::to_string(i % agents);
    }
    return LogOf(hits);
  };
  EXPECT_THAT(Scan(log(1000, 3, 50) + LogOf({{}})).proxy_error, HasSubstr("looks like a proxy"));
  EXPECT_EQ(Scan(log(1000, 3, 50), By({"ip"})).proxy_error, "");
  EXPECT_EQ(Scan(log(999, 3, 50)).proxy_error, "");
  EXPECT_EQ(Scan(log(2000, 4, 50)).proxy_error, "");
  EXPECT_EQ(Scan(log(1000, 3, 2)).proxy_error, "");
}

TEST(VisitorTest, IsTheFirstFieldWithAValue) {
  EXPECT_EQ(Visitors("day,ip,cookie,url\n20261107,a,xuid=0; uid=7,/?u=1\n20261107,b,uid=,/?u=%41\n"
                     "20261107,c,-,/\n",
                     By({"cookie.uid|query.u|ip"})),
            OnTheSeventh({"7", "A", "c"}));
}

TEST(VisitorTest, IsAnAddressWhateverTheFieldsName) {
  ScanOptions options = By({"who"});
  options.ipv6_bits = 64;
  EXPECT_EQ(Visitors("day;who\n20261107;192.0.2.1:4711\n20261107;192.0.2.1, 10.0.0.1\n"
                     "20261107;[2001:db8::1]:80\n20261107;2001:db8::2\n20261107;user:7\n",
                     options),
            OnTheSeventh({"192.0.2.1", "2001:db8::", "user:7"}));
}

TEST(LabelsTest, AreThePageAndTheSource) {
  const std::string log =
      LogOf({{.request = "GET /a?utm_source=news+letter", .referer = "https://mail.example/"},
             {.request = "GET /b?c", .referer = "https://WWW.Search.example:443/?q"},
             {.request = "GET /site.css", .referer = "https://shop.example/b"},
             {.request = "GET /site.css", .referer = "https://copier.example/page"},
             {.request = "GET /c", .referer = "https://www.shop.example/b"},
             {.request = "GET /d", .referer = "https://copier.example/page"},
             {.request = "GET /e", .referer = "https://blog.example/"},
             {}});
  EXPECT_THAT(Scan(log, {.sites = {"blog.example"}}).labels,
              ElementsAre("page=/a source=news letter", "page=/b source=search.example",
                          "page=/c source=(direct)", "page=/d source=copier.example",
                          "page=/e source=(direct)", "page=/ source=(direct)"));
  EXPECT_THAT(Scan("day,ip,host,referer\n20261107,a,shop.example:443,http://shop.example/").labels,
              ElementsAre("source=(direct)"));
}

TEST(LabelsTest, FollowTheFlagsAndTheLimits) {
  const std::string log = LogOf({{.request = "GET /a?lang=fr"}});
  EXPECT_THAT(Scan(log, {.dimensions = {{"page", "url"}, {"lang", "query.lang"}}}).labels,
              ElementsAre("source=(direct) lang=fr page=/a?lang=fr"));
  EXPECT_THAT(Scan(log, {.sends_dimensions = false}).labels, ElementsAre(""));
  const std::string start(rows::kMaxValueBytes - 1, '/');
  EXPECT_THAT(Scan(LogOf({{.request = "GET " + start + "é"}})).labels,
              ElementsAre("page=" + start + " source=(direct)"));
}

TEST(ChoicesTest, DifferOnlyWithWhatIsCounted) {
  const std::vector<ScanOptions> all = {{},
                                        {.fields = {{"user"}}},
                                        {.kept = 1},
                                        {.where = {{"a", "b"}}},
                                        {.exclude = {{"a", "b"}}},
                                        {.robots = {"a"}},
                                        {.trusted_proxies = {*Network::Parse("192.0.2.1")}},
                                        {.ipv6_bits = 64},
                                        {.sends_dimensions = false},
                                        {.dimensions = {{"a", "b"}}},
                                        {.sites = {"a"}}};
  std::set<std::string> texts;
  for (const ScanOptions& options : all) texts.insert(options.DescribeChoices());
  EXPECT_EQ(texts.size(), all.size());
  EXPECT_EQ((ScanOptions{.format = Format::kCsv, .sites = {"b", "a"}}.DescribeChoices()),
            "--site \"a\"\n--site \"b\"\n--visitor \"ip\"\n");
}

}  // namespace
}  // namespace footfall::importer
