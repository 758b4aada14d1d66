#include "data/keyspace/value.h"

#include <string>

#include <gtest/gtest.h>

#include "data/keyspace/entry.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::keyspace {
namespace {

std::string BytesOf(const Value& value) {
  std::string scratch;
  return std::string(value.View(scratch));
}

std::string SketchOfOneVisitor() {
  hll::Sketch sketch;
  sketch.Raise(hll::Hash("ann"), 3000);
  return hll::Encode(sketch);
}

TEST(ValueTest, EveryFormGivesBackItsBytes) {
  for (const std::string& bytes :
       {std::string(), std::string("7"), std::string("-9223372036854775808"), std::string("007"),
        std::string("HYLL"), std::string(5000, '\0'), SketchOfOneVisitor()}) {
    const Value value = Value::FromBytes(bytes);
    EXPECT_EQ(BytesOf(value), bytes);
    EXPECT_EQ(value.size(), bytes.size());
  }
}

TEST(ValueTest, SketchBytesAreHeldAsASketch) {
  EXPECT_NE(Value::FromBytes(SketchOfOneVisitor()).sketch(), nullptr);
  EXPECT_EQ(Value::FromBytes(SketchOfOneVisitor() + "x").sketch(), nullptr);
}

TEST(ValueTest, WritingWorksOnEveryForm) {
  Value number(12);
  number.Write(2, "3");
  EXPECT_EQ(number.ToInteger(), 123);
  number.Write(4, "x");
  EXPECT_EQ(BytesOf(number), std::string("123\0x", 5));
  EXPECT_EQ(number.ToInteger(), std::nullopt);

  Value sketch = Value::FromBytes(SketchOfOneVisitor());
  sketch.Write(0, "H");
  EXPECT_EQ(sketch.RefreshCount().value(), 1);
}

TEST(ValueTest, ATinySketchAndItsNameFitIn96Bytes) {
  EXPECT_LE(sizeof(Entry) + std::string_view("uv:{page1234}:20261107").size(), 96);
  EXPECT_EQ(Value::FromBytes(SketchOfOneVisitor()).allocated_bytes(), 0);
}

}  // namespace
}  // namespace footfall::keyspace
