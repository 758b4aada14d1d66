#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "unit/data/persistence/aof/fixture.h"

namespace footfall::test {

// A reply as `redis-cli --json` prints it.
std::string Json(const Reply& reply);

// A server with the log on, whose client speaks RESP3, on Saturday 2026-11-07 at 10:00 in Shanghai.
//
//   uv*      Shanghai; 7 days, 4 weeks, 3 months and all time; views
//   short*   UTC; 2 days; views
//   dash*    UTC; days with dashes
class SeriesTest : public LogTest {
 protected:
  SeriesTest();
  void SetUp() override { Restart(); }

  void UsePolicies(std::initializer_list<std::string_view> lines);
  // As after a crash.
  void Restart();
  // "2026-11-07 10:00", in Shanghai.
  void SetTime(std::string_view local);

  std::string Ask(std::string_view line) { return Json(Run(line)); }
  // One value of a map.
  std::string Ask(std::string_view line, std::string_view field);
  // The deadline of a key in Shanghai's time, or "never".
  std::string DeadlineOf(std::string_view key);
  // The reserved keys of every database, each as "DATABASE NAME".
  Words ReservedKeys();
  // Moves the clock, and removes the keys that have expired.
  void PassDays(int count);
  // As the housekeeper would, until nothing is left to pack.
  void TidyRows();
  // Also checks that the command changes nothing.
  std::string ErrorOf(std::string_view line);
};

}  // namespace footfall::test
