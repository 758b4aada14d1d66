#include "server/acl/log.h"

#include <gtest/gtest.h>

#include "base/status.h"

namespace footfall::acl {
namespace {

Denial KeyDenial(const std::string& key) { return {Denial::Reason::kKey, "toplevel", key, "ann"}; }

std::string Summary(const Log& log) {
  std::string text;
  for (const Log::Entry& entry : log.Latest(100)) {
    text += fmt::format("{}*{} ", entry.denial.object, entry.count);
  }
  return text;
}

TEST(LogTest, ARepeatWithinAMinuteMovesItsEntryToTheFront) {
  Log log;
  log.Add(KeyDenial("a"), 1000, 10);
  log.Add(KeyDenial("b"), 2000, 10);
  log.Add(KeyDenial("a"), 61'000, 10);
  EXPECT_EQ(Summary(log), "a*2 b*1 ");
  const Log::Entry entry = log.Latest(1).at(0);
  EXPECT_EQ(std::tuple(entry.id, entry.created_ms, entry.updated_ms), std::tuple(0, 1000, 61'000));

  log.Add(KeyDenial("b"), 62'001, 10);
  EXPECT_EQ(Summary(log), "b*1 a*2 b*1 ");
  EXPECT_EQ(log.Latest(1).at(0).id, 2);
}

TEST(LogTest, OnlyTheClientMayDifferInARepeat) {
  Log log;
  log.Add(KeyDenial("a"), 0, 10);
  log.Add({Denial::Reason::kChannel, "toplevel", "a", "ann"}, 0, 10);
  log.Add({Denial::Reason::kKey, "lua", "a", "ann"}, 0, 10);
  log.Add({Denial::Reason::kKey, "toplevel", "a", "bob"}, 0, 10);
  log.Add({Denial::Reason::kKey, "toplevel", "a", "ann", "id=7"}, 0, 10);
  EXPECT_EQ(Summary(log), "a*2 a*1 a*1 a*1 ");
  EXPECT_EQ(log.Latest(1).at(0).denial.client_info, "id=7");
}

TEST(LogTest, IsBoundedButCountsEverything) {
  Log log;
  for (const char* key : {"a", "b", "c"}) log.Add(KeyDenial(key), 0, 2);
  EXPECT_EQ(Summary(log), "c*1 b*1 ");
  log.Add(KeyDenial("d"), 0, 0);
  EXPECT_EQ(Summary(log), "");
  log.Add(KeyDenial(std::string(100'000, 'k')), 0, 2);
  EXPECT_EQ(log.Latest(1).at(0).denial.object.size(), Log::kMaxTextBytes);
  log.Clear();
  EXPECT_EQ(Summary(log), "");
  EXPECT_EQ(log.Total(Denial::Reason::kKey), 5);
  EXPECT_EQ(log.Total(Denial::Reason::kAuth), 0);
}

}  // namespace
}  // namespace footfall::acl
