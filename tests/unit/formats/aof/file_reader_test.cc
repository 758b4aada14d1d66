#include "formats/aof/file_reader.h"

#include <algorithm>

#include "unit/formats/aof/logs.h"

namespace footfall::aof {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Gives a few bytes at a time, and then `ending` in place of the end of the file.
class TrickleSource final : public io::Source {
 public:
  TrickleSource(std::string_view bytes, std::size_t step, absl::Status ending = {})
      : bytes_(bytes), step_(step), ending_(std::move(ending)) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    const std::size_t count = *bytes_.Read(buffer.first(std::min(buffer.size(), step_)));
    if (count == 0 && !ending_.ok()) return ending_;
    return count;
  }

 private:
  io::StringSource bytes_;
  std::size_t step_;
  absl::Status ending_;
};

struct Replayed {
  absl::Status status;
  FileSummary summary;
  Events events;  // Without the start of the file.
};

Replayed Replay(std::string_view bytes, std::size_t step = SIZE_MAX, absl::Status ending = {}) {
  TrickleSource source(bytes, step, std::move(ending));
  Recorder recorder;
  Replayed replayed;
  replayed.status = ReadLogFile(source, {}, recorder, replayed.summary);
  replayed.events.assign(recorder.events.begin() + 1, recorder.events.end());
  return replayed;
}

std::string DamageIn(std::string_view bytes) { return Replay(bytes).status.ToString(); }

// What must be kept or dropped whole, and its number of commands.
struct Piece {
  std::string bytes;
  std::size_t commands;
};

std::vector<Piece> MixedPieces() {
  const std::string incr = Resp({"INCR", "n"});
  return {{Resp({"SELECT", "0"}), 1},
          {"#TS:1700000000\r\n", 0},
          {Transaction(incr + "#TS:1700000001\r\n" + incr), 2},
          {Framed(incr + Transaction(incr + incr)), 3},
          {Framed(Resp({"SET", "k", "\r\n" + incr + Framed(incr) + incr})), 1},
          {Framed(""), 0},
          {Resp({"SET", "k", std::string(12, '\0')}), 1},
          {Framed(incr), 1}};
}

std::string Joined(const std::vector<Piece>& pieces) {
  std::string bytes;
  for (const Piece& piece : pieces) bytes += piece.bytes;
  return bytes;
}

// Expects `file` to be read as the pieces that lie within its first `intact` bytes.
void ExpectWholePieces(const std::string& file, std::size_t intact) {
  std::size_t good_bytes = 0;
  std::size_t commands = 0;
  for (const Piece& piece : MixedPieces()) {
    if (good_bytes + piece.bytes.size() > intact) break;
    good_bytes += piece.bytes.size();
    commands += piece.commands;
  }
  const Replayed replayed = Replay(file, intact % 2 == 0 ? 3 : SIZE_MAX);
  EXPECT_EQ(replayed.status, absl::OkStatus()) << intact;
  EXPECT_EQ(replayed.summary.good_bytes, good_bytes) << intact;
  EXPECT_EQ(replayed.summary.size_bytes, file.size()) << intact;
  EXPECT_EQ(replayed.events.size(), commands) << intact;
}

TEST(FileReaderTest, ReadsAPreambleAndThenCommandsFramedOrNot) {
  const std::string file = Rdb() + "#TS:1\r\n" + Resp({"a", "", "1"}) +
                           Framed(Resp({"b"}) + "#TS:2\r\n" + Transaction(Resp({"c"}))) +
                           Resp({"multi"}) + Resp({"d"}) + Resp({"e"}) + Resp({"exec"});
  for (const std::size_t step : {1, 7, 1000}) {
    const auto [status, summary, events] = Replay(file, step);
    EXPECT_EQ(status, absl::OkStatus());
    EXPECT_THAT(events, ElementsAre("lua: return 1", "k=v", "a  1", "b", "c", "d", "e"));
    EXPECT_EQ(summary.size_bytes, file.size());
    EXPECT_EQ(summary.good_bytes, file.size());
    EXPECT_EQ(summary.keys, 1);
    EXPECT_EQ(summary.commands, 5);
    EXPECT_EQ(summary.unframed_commands, 3);
    EXPECT_EQ(summary.rdb.value_or(rdb::Summary()).version, 9);
  }
}

TEST(FileReaderTest, ReadsEntriesLargerThanItsBuffer) {
  const std::string value(700'000, 'v');
  const std::string set = Resp({"SET", value});
  const Replayed replayed = Replay(set + Framed(set) + Transaction(set + set));
  EXPECT_EQ(replayed.status, absl::OkStatus());
  EXPECT_TRUE(replayed.events == Events(4, "SET " + value));
}

TEST(FileReaderTest, ACutAnywhereIsATornTail) {
  const std::string file = Joined(MixedPieces());
  for (std::size_t size = 0; size <= file.size(); ++size) {
    ExpectWholePieces(file.substr(0, size), size);
  }
}

TEST(FileReaderTest, ZerosFromAnywhereToTheEndAreATornTail) {
  const std::string file = Joined(MixedPieces());
  for (std::size_t size = 0; size <= file.size(); ++size) {
    for (const std::size_t zeros : {2, 40, 4096}) {
      ExpectWholePieces(file.substr(0, size) + std::string(zeros, '\0'), size);
    }
  }
}

TEST(FileReaderTest, ZerosBeforeDataAreDamage) {
  const std::string incr = Resp({"INCR", "n"});
  const std::string zeros(300'000, '\0');
  EXPECT_THAT(DamageIn(incr + zeros + incr), HasSubstr("DATA_LOSS: damaged at offset 21"));
  EXPECT_THAT(DamageIn(Framed(incr).substr(0, 40) + zeros + "x"),
              HasSubstr("DATA_LOSS: damaged at offset 0"));
}

TEST(FileReaderTest, AnyChangedByteInFramesIsDamage) {
  const std::string first = Framed(Transaction(Resp({"SET", "k", Resp({"DEL", "k"})})));
  for (const std::string& last : {Framed(Resp({"INCR", "n"})), Framed("")}) {
    const std::string file = first + last;
    for (std::size_t at = 0; at < file.size(); ++at) {
      for (const int byte : {0, 0xFF, file[at] ^ 1, file[at] ^ 0x20, +'\r', +'\n', +'#', +'*', +' ',
                             +'0', +'f', +'R'}) {
        std::string changed = file;
        changed[at] = static_cast<char>(byte);
        if (changed == file) continue;
        const Replayed replayed = Replay(changed);
        ASSERT_TRUE(absl::IsDataLoss(replayed.status)) << at << " " << byte;
        ASSERT_EQ(replayed.summary.good_bytes, at < first.size() ? 0 : first.size());
        ASSERT_EQ(replayed.events.size(), at < first.size() ? 0 : 1);
      }
    }
  }
}

TEST(FileReaderTest, ACutOrChangedRdbIsDamage) {
  const std::string rdb = Rdb();
  for (std::size_t size = 1; size < rdb.size(); ++size) {
    EXPECT_THAT(DamageIn(rdb.substr(0, size)), HasSubstr("DATA_LOSS")) << size;
  }
  for (const char first : {'#', '*', '\0'}) {
    EXPECT_THAT(DamageIn(first + rdb.substr(1)), HasSubstr("DATA_LOSS")) << first;
  }
}

TEST(FileReaderTest, ALengthThatRunsOverCommandsIsDamage) {
  const std::string changed = "*2\r\n$3\r\nDEL\r\n$900\r\n" + std::string(100, 'k') + "\r\n";
  const std::string incr = Resp({"INCR", "n"});
  for (const std::string& rest : {incr, incr + "*2\r\n$4", incr + std::string(4096, '\0')}) {
    EXPECT_EQ(DamageIn(changed + rest),
              "DATA_LOSS: damaged at offset 19: the length of an argument runs over the command at "
              "offset 121");
  }
  EXPECT_THAT(DamageIn(changed + Framed(incr)), HasSubstr("runs over the command"));
  EXPECT_THAT(DamageIn(Transaction(changed)), HasSubstr("runs over the command"));
}

TEST(FileReaderTest, ADeclaredLengthAllocatesNothing) {
  for (const std::string_view file : {"*999999999999\r\n$1\r\na\r\n", "*1\r\n$999999999999\r\na"}) {
    const Replayed replayed = Replay(file);
    EXPECT_EQ(replayed.status, absl::OkStatus());
    EXPECT_TRUE(replayed.summary.is_torn());
  }
}

TEST(FileReaderTest, IsStricterThanWithAClient) {
  const std::string multi = Resp({"MULTI"});
  const std::pair<std::string, std::string> cases[] = {
      {"PING\r\n", "0: expected a command, but found \"PING\\r\\n\""},
      {"*0\r\n", "1: expected a count of arguments"},
      {"*-1\r\n", "1: expected a length"},
      {"*1\n$1\na\n", "2: expected a line end"},
      {"*1\rx$1\r\na\r\n", "3: expected a line end"},
      {"*1\r\n:1\r\n", "4: expected an argument"},
      {"*1\r\n$1\r\nabc", "9: expected a line end"},
      {"*1\r\n$18446744073709551617\r\na\r\n", "17: expected a line end"},
      {"#" + std::string(2000, 'x'), "1021: expected a line end"},
      {"#FF2 of a later version\r\n", "0: \"#FF2 of a later version\\r\\n\" is not a sound frame"},
      {Resp({"EXEC"}), "0: expected MULTI before EXEC"},
      {multi + multi, "15: expected EXEC before another MULTI"},
      {multi + Framed(Resp({"a"})), "15: expected the end of a transaction"},
      {Framed(multi), "50: expected a command, but found the end of the frame"},
  };
  for (const auto& [file, reason] : cases) {
    EXPECT_THAT(DamageIn(file), HasSubstr("DATA_LOSS: damaged at offset " + reason));
  }
}

TEST(FileReaderTest, GivesTheOffsetOfWhatTheVisitorRefuses) {
  const std::string commands = Transaction(Resp({"a"}) + Resp({"refused"}) + Resp({"b"}));
  EXPECT_EQ(Replay(commands).status, absl::OutOfRangeError("the command at offset 26: no"));
  EXPECT_EQ(Replay(Resp({"a"}) + Framed(commands)).status,
            absl::OutOfRangeError("the command at offset 72: no"));
  EXPECT_EQ(Replay(Rdb({{0, "refused", "v"}})).status,
            absl::OutOfRangeError("the key that ends at offset 36: no"));
}

TEST(FileReaderTest, DoesNotTakeTheSourcesFailureForATornTail) {
  const std::string file = Rdb() + Joined(MixedPieces()) + std::string(50, '\0');
  for (std::size_t size = 0; size <= file.size(); ++size) {
    ASSERT_EQ(Replay(file.substr(0, size), 64, Error("bad disk")).status, Error("bad disk"))
        << size;
  }
}

}  // namespace
}  // namespace footfall::aof
