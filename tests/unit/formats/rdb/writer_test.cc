#include "formats/rdb/writer.h"

#include <algorithm>

#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

std::string Save(const Entries& entries, bool compress) {
  io::StringSink sink;
  Writer writer(sink, compress);
  for (const Entry& entry : entries) {
    EXPECT_EQ(writer.Write({entry.database, entry.key, entry.value, entry.deadline_ms}),
              absl::OkStatus());
  }
  EXPECT_EQ(writer.Finish(), absl::OkStatus());
  return sink.bytes();
}

TEST(RdbWriterTest, WritesVersion9WithAuxFields) {
  io::StringSink sink;
  Writer writer(sink, true);
  EXPECT_EQ(writer.WriteAux("redis-bits", "64"), absl::OkStatus());
  EXPECT_EQ(writer.Finish(), absl::OkStatus());
  EXPECT_EQ(sink.bytes(), File("FA 'redis-bits' C0 40", "REDIS0009"));
}

TEST(RdbWriterTest, SelectsADatabaseWheneverItChanges) {
  EXPECT_EQ(Save({{"a", ""}, {"b", "", 0x0102}, {"c", "", {}, 5}, {"d", ""}}, false),
            File("FE 00 00 'a' ''  FC 02 01 00 00 00 00 00 00 00 'b' ''"
                 "FE 05 00 'c' ''  FE 00 00 'd' ''"));
}

TEST(RdbWriterTest, UsesTheShortestFormThatGivesBackTheSameBytes) {
  const std::pair<std::string, std::string> cases[] = {
      {"0", "C0 00"},
      {"-128", "C0 80"},
      {"128", "C1 80 00"},
      {"-32768", "C1 00 80"},
      {"32768", "C2 00 80 00 00"},
      {"-2147483648", "C2 00 00 00 80"},
      {"2147483648", "'2147483648'"},
      {"007", "'007'"},
      {"-0", "'-0'"},
      {"+1", "'+1'"},
      {Bytes("*63"), "3F *63"},
      {Bytes("*64"), "40 40 *64"},
      {Bytes("*16383"), "7F FF *16383"},
      {Bytes("*16384"), "80 00 00 40 00 *16384"},
  };
  for (const auto& [value, encoded] : cases) {
    EXPECT_TRUE(Save({{"k", value}}, false) == File("FE 00 00 'k'" + encoded)) << encoded;
  }
}

TEST(RdbWriterTest, CompressesALongValueOnlyIfASampleOfItHalves) {
  std::mt19937 random(2);
  const Entries repetitive = {{"k", std::string(12'000, 'a')}};
  EXPECT_LT(Save(repetitive, true).size(), 300);
  EXPECT_GT(Save(repetitive, false).size(), 12'000);

  // LZF shrinks both of these by about a third.
  const Entries short_noise = {{"k", RandomBytes(random, 1'000, 4)}};
  const Entries long_noise = {{"k", RandomBytes(random, 12'000, 5)}};
  EXPECT_LT(Save(short_noise, true).size(), 1'000);
  EXPECT_TRUE(Save(long_noise, true) == Save(long_noise, false));
}

// Fails only once, as a disk does that is full for a moment.
class HiccupSink final : public io::Sink {
 public:
  absl::Status Write(std::string_view bytes) override {
    sizes.push_back(bytes.size());
    return sizes.size() == 2 ? Error("disk full") : absl::OkStatus();
  }

  std::vector<std::size_t> sizes;
};

TEST(RdbWriterTest, StreamsAndNeverWritesPastAFailure) {
  for (const std::string& value : {std::string("1"), std::string(1'000, 'x')}) {
    HiccupSink sink;
    Writer writer(sink, false);
    absl::Status status;
    for (int i = 0; i < 200'000 && status.ok(); ++i) status = writer.Write({0, "1", value});
    EXPECT_EQ(status, Error("disk full"));
    EXPECT_EQ(writer.Finish(), Error("disk full"));
    EXPECT_THAT(sink.sizes, testing::ElementsAre(testing::Lt(300'000), testing::Lt(300'000)));
  }
}

// Delivers at most `max_bytes` at a time, in pieces of random size.
class SplitSource final : public io::Source {
 public:
  SplitSource(std::string_view bytes, std::size_t max_bytes, std::mt19937& random)
      : bytes_(bytes), max_bytes_(max_bytes), random_(random) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    return bytes_.Read(buffer.first(std::min(buffer.size(), 1 + random_() % max_bytes_)));
  }

 private:
  io::StringSource bytes_;
  std::size_t max_bytes_;
  std::mt19937& random_;
};

std::string RandomString(std::mt19937& random, unsigned max_size_bits) {
  if (random() % 4 == 0) return std::to_string(static_cast<int>(random()) >> random() % 32);
  const std::size_t size = random() % (2 << random() % max_size_bits);
  return RandomBytes(random, size, 1 << random() % 9);
}

Entries RandomEntries(std::mt19937& random, unsigned max_size_bits) {
  Entries entries(random() % 40);
  for (Entry& entry : entries) {
    entry = {RandomString(random, 8), RandomString(random, max_size_bits)};
    if (random() % 2 == 0) entry.deadline_ms = static_cast<std::int64_t>(random() << 32 | random());
    if (random() % 2 == 0) entry.database = static_cast<std::uint32_t>(random() >> random() % 32);
  }
  return entries;
}

TEST(RoundTripTest, KeepsEveryRecordHoweverTheReadsAreSplit) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const bool exceeds_buffers = seed < 10;
    const Entries entries = RandomEntries(random, exceeds_buffers ? 20 : 11);
    const std::string file = Save(entries, seed % 2 == 0);
    for (const std::size_t max_read : {exceeds_buffers ? 5'000 : 1, 100, 1'000'000}) {
      SplitSource source(file, max_read, random);
      const Loaded loaded = Load(source);
      ASSERT_EQ(loaded.status, absl::OkStatus()) << "seed " << seed;
      ASSERT_EQ(loaded.entries, entries) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace footfall::rdb
