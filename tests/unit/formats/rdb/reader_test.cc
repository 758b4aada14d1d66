#include "formats/rdb/reader.h"

#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

using testing::HasSubstr;

TEST(ReaderTest, ReadsEveryVersion) {
  for (int version = 1; version <= 99; ++version) {
    const std::string body = fmt::format("REDIS{:04}", version) + Bytes("00 'k' 'v' FF");
    const Loaded loaded = Load(version < 5 ? body : WithChecksum(body));
    EXPECT_EQ(loaded.entries, (Entries{{"k", "v"}}));
    EXPECT_EQ(loaded.summary.version, version);
    EXPECT_EQ(loaded.summary.keys, 1);
  }
  EXPECT_EQ(Load(File("", "VALKEY080")).summary.version, 80);
  EXPECT_EQ(EntriesOf(File("00 'k' 'v'", "VALKEY081")), (Entries{{"k", "v"}}));
}

TEST(ReaderTest, RefusesVersionsFromBeforeTheFirst) {
  for (const std::string header : {"REDIS0000", "VALKEY011"}) {
    EXPECT_THAT(RefusalOf(File("", header)),
                HasSubstr("UNIMPLEMENTED: unknown RDB version \"" + header));
  }
}

TEST(ReaderTest, ReadsEveryFormOfLength) {
  EXPECT_EQ(
      EntriesOf(File("00 '' 3F *63  00 'a' 41 02 *258  00 'b' 80 00 01 00 02 *65538 "
                     "00 'c' 81 00 00 00 00 00 00 01 00 *256")),
      (Entries{
          {"", Bytes("*63")}, {"a", Bytes("*258")}, {"b", Bytes("*65538")}, {"c", Bytes("*256")}}));
}

TEST(ReaderTest, SpellsIntegers) {
  EXPECT_EQ(
      EntriesOf(File("00 C0 7F C0 80  00 C1 39 30 C1 00 80  00 C2 FF FF FF 7F C2 00 00 00 80")),
      (Entries{{"127", "-128"}, {"12345", "-32768"}, {"2147483647", "-2147483648"}}));
}

TEST(ReaderTest, ExpandsCompressedKeysAndValues) {
  EXPECT_EQ(EntriesOf(File("00  C3 05 06 01 61 62 40 01  C3 05 41 09 00 7A E0 FF 00")),
            (Entries{{"ababab", std::string(265, 'z')}}));
}

TEST(ReaderTest, ADeadlineAppliesToTheNextKeyOnly) {
  EXPECT_EQ(EntriesOf(File("FC 01 02 03 04 05 06 00 00  00 'ms' 'v'  00 'none' 'v'"
                           "FD 10 27 00 00  00 'seconds' 'v'")),
            (Entries{{"ms", "v", 0x060504030201}, {"none", "v"}, {"seconds", "v", 10'000'000}}));
}

TEST(ReaderTest, ADatabaseAppliesUntilTheNextIsSelected) {
  EXPECT_EQ(EntriesOf(File("00 'a' ''  FE 41 00  00 'b' ''  00 'c' ''  FE 02  00 'd' ''")),
            (Entries{{"a", ""}, {"b", "", {}, 256}, {"c", "", {}, 256}, {"d", "", {}, 2}}));
}

TEST(ReaderTest, PassesOverHintsEvenBetweenADeadlineAndItsKey) {
  for (const std::string hint : {"FA 'name' 'value'", "FA 'ctime' C2 *4", "FB 41 00 01",
                                 "F4 7C 87 01 00", "F8 80 *4", "F9 FF"}) {
    EXPECT_EQ(EntriesOf(File(fmt::format("{0} FD 01 00 00 00 {0} 00 'k' 'v' {0}", hint))),
              (Entries{{"k", "v", 1000}}))
        << hint;
  }
}

TEST(ReaderTest, AcceptsAChecksumOfZero) {
  EXPECT_EQ(EntriesOf("REDIS0009" + Bytes("00 'k' 'v' FF") + std::string(8, '\0')),
            (Entries{{"k", "v"}}));
}

TEST(ReaderTest, IgnoresBytesAfterTheChecksum) {
  EXPECT_EQ(EntriesOf(File("FA 'aof-base' C0 00  00 'k' 'v'") + "*more"), (Entries{{"k", "v"}}));
}

TEST(ReaderTest, DoesNotDropTheCommandsOfAnAppendOnlyFile) {
  for (const std::string name : {"aof-preamble", "aof-base"}) {
    const std::string preamble = File("FA '" + name + "' C0 01  00 'k' 'v'");
    EXPECT_EQ(EntriesOf(preamble), (Entries{{"k", "v"}}));
    EXPECT_THAT(RefusalOf(preamble + "*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n"),
                HasSubstr("it is an append-only file"));
  }
}

TEST(ReaderTest, LeavesWhatFollowsAPreambleToTheCaller) {
  const std::string items = "REDIS0009" + Bytes("FA 'aof-base' C0 01  00 'k' 'v' FF");
  for (const bool checksum : {true, false}) {
    const std::string preamble = checksum ? WithChecksum(items) : items + std::string(8, '\0');
    const Loaded loaded = Load(preamble + "*1\r\n", {.commands_may_follow = true});
    EXPECT_EQ(loaded.status, absl::OkStatus());
    EXPECT_EQ(loaded.summary.size_bytes, preamble.size());
    EXPECT_EQ(loaded.summary.has_checksum, checksum);
  }
}

TEST(ReaderTest, CannotTellAnUnknownTypeInAPreambleFromDamage) {
  EXPECT_THAT(RefusalOf(File("7E 'k' *8") + "*1\r\n", {.commands_may_follow = true}),
              HasSubstr("a newer server may have written it"));
}

TEST(ReaderTest, ReportsAuxiliaryFields) {
  std::string fields;
  const auto on_aux = [&](std::string_view name, std::string_view value) {
    fields += fmt::format("{}={} ", name, value);
  };
  EntriesOf(File("FA 'lua' 'return 1'  00 'k' 'v'  FA C0 07 C0 40"), {.on_aux = on_aux});
  EXPECT_EQ(fields, "lua=return 1 7=64 ");
}

TEST(ReaderTest, StopsAtTheCallersFailure) {
  const std::string file = File("00 'a' ''  00 'b' ''");
  io::StringSource source(file);
  int calls = 0;
  const auto summary = Read(source, {}, [&](const Record&) { return Error("call {}", ++calls); });
  EXPECT_EQ(summary.status(), Error("call 1"));
  EXPECT_EQ(calls, 1);
}

// Fails where its bytes run out.
class FailingSource final : public io::Source {
 public:
  explicit FailingSource(std::string_view bytes) : bytes_(bytes) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    if (const std::size_t count = *bytes_.Read(buffer); count > 0) return count;
    return Error("bad disk");
  }

 private:
  io::StringSource bytes_;
};

TEST(ReaderTest, DoesNotTakeTheSourcesFailureForDamage) {
  const std::string file = File("00 'k' 40 50 *80  01 'list' 01 'x'");
  for (std::size_t size = 0; size < file.size(); ++size) {
    FailingSource source({file.data(), size});
    ASSERT_EQ(Load(source).status, Error("bad disk")) << size;
  }
}

}  // namespace
}  // namespace footfall::rdb
