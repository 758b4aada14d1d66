#include "unit/data/series/fixture.h"

#include <absl/time/time.h>

#include "data/series/row_tidier.h"
#include "server/config/table.h"

namespace footfall::test {
namespace {

constexpr char kLocalFormat[] = "%Y-%m-%d %H:%M";

absl::TimeZone Shanghai() { return absl::FixedTimeZone(8 * 3600); }

}  // namespace

std::string Json(const Reply& reply) {
  if (reply.type == '_') return "null";
  if (reply.type == ':') return std::to_string(reply.integer());
  if (reply.type != '*' && reply.type != '%') {
    return fmt::format("{}\"{}\"", reply.type == '-' ? "error:" : "", reply.text);
  }
  const bool is_map = reply.type == '%';
  std::string text;
  for (std::size_t i = 0; i < reply.elements.size(); ++i) {
    if (i > 0) text += is_map && i % 2 == 1 ? ':' : ',';
    text += Json(reply.elements[i]);
  }
  return is_map ? '{' + text + '}' : '[' + text + ']';
}

SeriesTest::SeriesTest() {
  settings_.appendfsync = config::SyncPolicy::kAlways;  // The clock jumps, also backwards.
  UsePolicies(
      {"uv* time-zone Asia/Shanghai keep-days 7 keep-weeks 4 keep-months 3 all-time yes "
       "count-views yes",
       "short* keep-days 2 count-views yes", "dash* day-format %Y-%m-%d"});
  SetTime("2026-11-07 10:00");
}

void SeriesTest::UsePolicies(std::initializer_list<std::string_view> lines) {
  settings_.series.clear();
  for (const std::string_view line : lines) {
    EXPECT_EQ(config::FindSetting("series")->Parse(line, settings_), absl::OkStatus());
  }
}

void SeriesTest::Restart() {
  Start();
  Run("HELLO 3");
}

void SeriesTest::SetTime(std::string_view local) {
  absl::Time time;
  ASSERT_TRUE(absl::ParseTime(kLocalFormat, std::string{local}, Shanghai(), &time, nullptr));
  clock_.Advance(std::chrono::nanoseconds(absl::ToUnixNanos(time) - clock_.NowNanos()));
}

std::string SeriesTest::Ask(std::string_view line, std::string_view field) {
  const Reply map = Run(line);
  for (std::size_t i = 0; i + 1 < map.elements.size(); i += 2) {
    if (map.elements[i] == Bulk(field)) return Json(map.elements[i + 1]);
  }
  return Json(map);
}

std::string SeriesTest::DeadlineOf(std::string_view key) {
  const std::int64_t deadline_ms = Run(fmt::format("PEXPIRETIME {}", key)).integer();
  if (deadline_ms < 0) return deadline_ms == -1 ? "never" : "no such key";
  EXPECT_EQ(deadline_ms % 60'000, 0);
  return absl::FormatTime(kLocalFormat, absl::FromUnixMillis(deadline_ms), Shanghai());
}

Words SeriesTest::ReservedKeys() {
  Words names;
  for (const auto& [name, value] : ContentsOf(*server_)) {
    if (name.find(" __footfall:") != name.npos) names.push_back(name);
  }
  return names;
}

void SeriesTest::PassDays(int count) {
  clock_.Advance(count * 24h);
  server_->ExpireKeys();
}

void SeriesTest::TidyRows() {
  series::RowTidier tidier(server_->services().keyspace);
  changes::Journal journal(server_->services().persistence.changes());
  for (const std::int64_t steady_ms : {0, 60'000, 120'000}) tidier.Step(steady_ms, journal);
}

std::string SeriesTest::ErrorOf(std::string_view line) {
  const Contents before = ContentsOf(*server_);
  const Reply reply = Run(line);
  EXPECT_EQ(reply.type, '-') << line;
  EXPECT_EQ(ContentsOf(*server_), before) << line;
  return reply.text;
}

}  // namespace footfall::test
