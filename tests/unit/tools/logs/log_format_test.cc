#include "tools/logs/log_format.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "unit/tools/logs/scan.h"

namespace footfall::importer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

testing::Matcher<std::string> IsTheVisit() {
  return testing::ContainsRegex(R"(^2026-11-07 1794045600000 203.0.113.9 \[page=/a( |]))");
}

TEST(LogFormatTest, ReadsFormatsAsTheyArePasted) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(log_format main escape=default '$remote_addr [$time_local] '  # The start.
                     '"$request" $status';)",
       R"(203.0.113.9 [07/Nov/2026:10:00:09 +0000] "GET /a?b HTTP/1.1" 200)"},
      {R"(LogFormat "%v:%p %a %t \"%r\" %>s \"%{User-agent}i\"" vhost)",
       R"x(shop:443 203.0.113.9 [07/Nov/2026:10:00:09 +0000] "GET /a HTTP/2.0" 200 "A \"b\" (c)")x"},
      {R"("%h %{%Y-%m-%d %T}t.%{msec_frac}t %{%z}t %m %U%q" mine)",
       "203.0.113.9 2026-11-07 11:00:09.120 +0100 GET /a?b"},
      {R"("$remote_addr" "[$time_local]" "$request")",
       R"("203.0.113.9" "[07/Nov/2026:10:00:09 +0000]" "GET /a HTTP/1.1")"},
      {R"($msec\t${remote_addr}:$remote_port\t$scheme://$host$request_uri)",
       "1794045609.120\t203.0.113.9:4711\thttps://shop.example/a?b"},
      {"$msec|$remote_addr|$uri$is_args$args", "1794045609.120|203.0.113.9|/a-"},
      {"$http_x_forwarded_for $remote_addr $time_local $remote_user $request $status",
       "203.0.113.9, 10.0.0.2 10.0.0.1 07/Nov/2026:10:00:09 +0000 - GET /a HTTP/1.1 200"},
      {R"('{"t":"$time_iso8601","c":"$remote_addr","u":"$uri","n":$upstream_status}')",
       R"({"t":"2026-11-07T10:00:09+00:00","c":"203.0.113.9","u":"/a","n":})"},
  };
  for (const auto& [format, line] : cases) {
    EXPECT_THAT(Scan(line, {.log_format = ParseLogFormat(format).value()}).entries,
                ElementsAre(IsTheVisit()))
        << format;
  }
}

TEST(LogFormatTest, SaysWhatIsWrong) {
  EXPECT_THAT(Message(ParseLogFormat(" - [] ").status()), HasSubstr("single quotes"));
  EXPECT_THAT(Message(ParseLogFormat("%h %{Referer").status()), HasSubstr("not one of Apache's"));
  EXPECT_THAT(Scan("a", {.log_format = *ParseLogFormat("%h %s")}).error, HasSubstr("no time"));
  EXPECT_THAT(
      Scan("a 1794045600 OK\n", {.log_format = *ParseLogFormat("$remote_addr $msec $status")})
          .account.first_unreadable,
      ElementsAre(HasSubstr("is not a line of the log in --log-format")));
}

TEST(LogFormatTest, GivesUpOnALineThatFitsInEndlessWays) {
  std::string line;
  for (int i = 0; i < 500; ++i) line += "a ";
  const ScanOptions options{.log_format = *ParseLogFormat("$a $b $c $d $e $f $remote_addr $msec")};
  EXPECT_EQ(Scan(line, options).account.unreadable, 1);
}

TEST(LogFormatTest, DetectsAmazonsLogs) {
  for (
      const char* line : {
          R"x(h2 2026-11-07T10:00:09.5Z app/a/1 203.0.113.9:4711 - -1 -1 -1 200 - 34 366 "GET https://shop.example:443/a?b HTTP/2.0" "A (b)" - - arn "Root=1")x",
          R"x(2026-11-07T10:00:09.5Z lb 203.0.113.9:4711 10.0.0.1:80 0.1 0.1 0.1 200 200 0 9 "GET http://shop.example:80/a HTTP/1.1" "A (b)" - -)x",
          R"x(79a5 shop [07/Nov/2026:10:00:09 +0000] 203.0.113.9 - 3E57 WEBSITE.GET.OBJECT a "GET /a HTTP/1.1" 200 - 9 9 7 6 "-" "A (b)" - s9lz SigV4)x",
      }) {
    EXPECT_THAT(Scan(line).entries, ElementsAre(IsTheVisit())) << line;
  }
}

}  // namespace
}  // namespace footfall::importer
