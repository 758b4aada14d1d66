#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using StringTest = CommandTest;

TEST_F(StringTest, GetDelGivesTheValueOnce) {
  Run("SET page home");
  EXPECT_EQ(Run("GETDEL page"), Bulk("home"));
  EXPECT_EQ(Run("GETDEL page"), Null());
}

TEST_F(StringTest, SetHonoursItsConditions) {
  EXPECT_EQ(Run("SET k a XX"), Null());
  EXPECT_EQ(Run("SET k a NX"), Ok());
  EXPECT_EQ(Run("SET k b nx GET"), Bulk("a"));
  EXPECT_EQ(Run("SET k c xx get"), Bulk("a"));
  EXPECT_EQ(Run("SETNX k d"), Integer(0));
  EXPECT_EQ(Run("GETSET k e"), Bulk("c"));
  EXPECT_EQ(Run("GETDEL k"), Bulk("e"));
  EXPECT_EQ(Run("GET k"), Null());
}

TEST_F(StringTest, BadOptionsChangeNothing) {
  Run("SET k kept EX 60");
  for (const char* command : {"SET k v NX XX", "SET k v EX", "SET k v EX 1 PX 1", "SET k v PERSIST",
                              "SET k v KEEPTTL EX 1", "GETEX k NX", "GETEX k PERSIST EX 1"}) {
    EXPECT_EQ(Run(command), kSyntaxError) << command;
  }
  EXPECT_EQ(Run("SET k v EX soon"), kNotAnInteger);
  EXPECT_EQ(Run("SET k v EX 0"), Err("ERR invalid expire time in 'set' command"));
  EXPECT_EQ(Run("PSETEX k 9223372036854775807 v"),
            Err("ERR invalid expire time in 'psetex' command"));
  EXPECT_EQ(Run("GETEX k PX -1"), Err("ERR invalid expire time in 'getex' command"));
  EXPECT_EQ(Run("GET k"), Bulk("kept"));
  EXPECT_EQ(Run("TTL k"), Integer(60));
}

TEST_F(StringTest, MSetNxIsAllOrNothing) {
  EXPECT_EQ(Run("MSET a 1 b 2 a 3"), Ok());
  EXPECT_EQ(Run("MSETNX c 1 b 1"), Integer(0));
  EXPECT_EQ(Run("MSET c 1 d"), Err("ERR wrong number of arguments for 'mset' command"));
  EXPECT_EQ(Run("MGET a b c"), Array({Bulk("3"), Bulk("2"), Null()}));
  EXPECT_EQ(Run("MSETNX c 1 c 2"), Integer(1));
  EXPECT_EQ(Run("GET c"), Bulk("2"));
}

TEST_F(StringTest, RangesCountFromEitherEnd) {
  EXPECT_EQ(Run("APPEND k hello"), Integer(5));
  EXPECT_EQ(Run("GETRANGE k 1 -2"), Bulk("ell"));
  EXPECT_EQ(Run("SUBSTR k -100 100"), Bulk("hello"));
  EXPECT_EQ(Run("GETRANGE k 0 -100"), Bulk("h"));
  EXPECT_EQ(Run("GETRANGE k -50 -100"), Bulk(""));
  EXPECT_EQ(Run("GETRANGE k 5 9"), Bulk(""));
  EXPECT_EQ(Run("SETRANGE k 6 !"), Integer(7));
  EXPECT_EQ(Run("GET k"), Bulk(std::string("hello\0!", 7)));
}

TEST_F(StringTest, SetRangeCreatesNothingWhenItWritesNothing) {
  EXPECT_EQ(Run("SETRANGE k 5 \"\""), Integer(0));
  EXPECT_EQ(Run("SETRANGE k -1 x"), Err("ERR offset is out of range"));
  EXPECT_EQ(Run("SETRANGE k 9223372036854775807 x"),
            Err("ERR string exceeds maximum allowed size (proto-max-bulk-len)"));
  EXPECT_EQ(Run("EXISTS k"), Integer(0));
}

TEST_F(StringTest, CountersStopAtTheEndsOfTheirRange) {
  EXPECT_EQ(Run("INCRBY pv 9223372036854775806"), Integer(INT64_MAX - 1));
  EXPECT_EQ(Run("INCR pv"), Integer(INT64_MAX));
  EXPECT_EQ(Run("INCR pv"), Err("ERR increment or decrement would overflow"));
  EXPECT_EQ(Run("DECRBY pv -9223372036854775808"), Err("ERR decrement would overflow"));
  EXPECT_EQ(Run("DECR pv"), Integer(INT64_MAX - 1));
}

TEST_F(StringTest, CountersAreStrings) {
  Run("INCRBY pv 4");
  Run("APPEND pv 1");
  EXPECT_EQ(Run("INCR pv"), Integer(42));
  EXPECT_EQ(Run("INCRBYFLOAT pv 0.5"), Bulk("42.5"));
  EXPECT_EQ(Run("INCR pv"), kNotAnInteger);
  EXPECT_EQ(Run("INCRBYFLOAT pv inf"), Err("ERR increment would produce NaN or Infinity"));
  EXPECT_EQ(Run("INCRBYFLOAT pv 5e-1"), Bulk("43"));
  EXPECT_EQ(Run("DECRBY pv 3"), Integer(40));
}

}  // namespace
}  // namespace footfall::test
