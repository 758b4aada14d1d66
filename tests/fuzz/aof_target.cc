// The append-only log. An input is three choices, a manifest, and then the pieces of the log's
// files, each after a bar and a letter:
//
//   0   how many bytes a source gives at a time, less one; also where a log is cut or changed
//   1   how many bytes are cut from the end of the last file
//   2   how many zeros are then added to it
//   |f  a frame's payload, which gets the right header
//   |r  an RDB, which gets the right checksum
//   |n  the start of the next file
//   |   with any other letter, bytes to be taken as they are
#include <algorithm>
#include <string>
#include <vector>

#include "base/check.h"
#include "formats/aof/reader.h"
#include "formats/resp/writer.h"
#include "fuzz/target.h"
#include "support/simulated_file_system.h"
#include "unit/formats/aof/logs.h"
#include "unit/formats/rdb/files.h"

namespace footfall::aof {
namespace {

constexpr ReadOptions kSkippingTypes{.skip_unsupported_types = true};

// Keeps each command as a log would hold it.
struct Replay final : Visitor {
  void OnFileStart() override {}
  absl::Status OnRecord(const rdb::Record&) override { return absl::OkStatus(); }
  void OnAux(std::string_view, std::string_view) override {}
  absl::Status OnCommand(resp::Arguments arguments) override {
    FOOTFALL_CHECK(!arguments.empty());
    resp::Writer writer;
    writer.Strings(arguments);
    commands += writer.buffer().view();
    return absl::OkStatus();
  }

  bool is_clean() const { return status.ok() && !summary.is_torn(); }

  std::string commands;
  FileSummary summary;
  absl::Status status;
};

Replay Replayed(std::string_view file, std::size_t piece_bytes = SIZE_MAX) {
  fuzz::PiecemealSource source(file, piece_bytes);
  Replay replay;
  replay.status = ReadLogFile(source, kSkippingTypes, replay, replay.summary);
  return replay;
}

// A log of our own, cut anywhere, loses only its last frame. No changed byte goes unnoticed.
void CheckLogsAgain(const std::string& commands, std::size_t choice) {
  const std::string first = Framed(commands);
  std::string file = first + Framed(Transaction(commands));
  const Replay whole = Replayed(file);
  FOOTFALL_CHECK(whole.is_clean() && whole.commands == commands + commands);

  const std::size_t at = choice * (file.size() - 1) / 255;
  const Replay cut = Replayed(file.substr(0, at));
  FOOTFALL_CHECK(cut.status.ok() && cut.commands == (at < first.size() ? "" : commands));
  file[at] = static_cast<char>(file[at] ^ (1 + commands.size() % 255));
  FOOTFALL_CHECK(absl::IsDataLoss(Replayed(file).status));
}

// Cut back to its good bytes, a file reads clean, and so does what is then added to it.
void CheckRepair(const std::string& file, const Replay& before) {
  const std::string good = file.substr(0, before.summary.good_bytes);
  const Replay after = Replayed(good);
  FOOTFALL_CHECK(after.is_clean() && after.summary.keys == before.summary.keys);
  FOOTFALL_CHECK(before.status.ok() ? before.commands == after.commands
                                    : before.commands.starts_with(after.commands));
  const std::string later = Resp({"INCR", "n"});
  const Replay resumed = Replayed(good + Framed(later));
  FOOTFALL_CHECK(resumed.is_clean() && resumed.commands == after.commands + later);
}

Replay CheckLogFile(const std::string& file, std::size_t choice) {
  Replay whole = Replayed(file);
  FOOTFALL_CHECK(whole.summary.good_bytes <= file.size());
  FOOTFALL_CHECK(whole.status.ok()
                     ? whole.summary.size_bytes == file.size()
                     : absl::IsDataLoss(whole.status) || absl::IsUnimplemented(whole.status));
  const Replay pieces = Replayed(file, choice + 1);
  FOOTFALL_CHECK(pieces.status.code() == whole.status.code() && pieces.commands == whole.commands &&
                 pieces.summary.good_bytes == whole.summary.good_bytes);
  if (whole.summary.good_bytes > 0) CheckRepair(file, whole);
  return whole;
}

void CheckPrintsAgain(const Manifest& manifest, std::size_t choice) {
  for (const Part& part : LiveParts(manifest)) {
    FOOTFALL_CHECK(std::filesystem::path(part.name).filename() == part.name && part.name != "..");
  }
  const std::string text = PrintManifest(manifest);
  const absl::StatusOr<Manifest> again = ParseManifest(text);
  FOOTFALL_CHECK(again.ok() && *again == manifest);
  const std::size_t cut_bytes = 1 + choice % text.size();
  const absl::StatusOr<Manifest> cut = ParseManifest(text.substr(0, text.size() - cut_bytes));
  FOOTFALL_CHECK(!cut.ok() || *cut == manifest);  // It can do without its last newline.
}

// The log loads only if each file does, with no data after a tear, and gives their commands.
void CheckWholeLog(const Manifest& manifest, const std::vector<std::string>& files,
                   std::size_t choice) {
  test::SimulatedFileSystem disk;
  const std::vector<Part> parts = LiveParts(manifest);
  bool is_sound = parts.size() <= files.size();
  bool is_torn = false;
  std::string commands;
  for (std::size_t i = 0; i < std::min(parts.size(), files.size()); ++i) {
    const std::filesystem::path path = "log/" + parts[i].name;
    disk.Put(path, files[i]);
    const Replay replay = CheckLogFile(files[i], choice);
    io::StringSource source(files[i]);
    const bool may_be_empty = path.extension() != ".rdb" && !parts[i].nonempty;
    is_sound = is_sound && replay.status.ok() && (!is_torn || IsBlank(source).value()) &&
               (replay.summary.good_bytes > 0 || may_be_empty) &&
               (!parts[i].opening || files[i].starts_with(OpeningFrame()));
    is_torn = is_torn || !replay.is_clean();
    commands += replay.commands;
  }
  Replay replay;
  FOOTFALL_CHECK(ReadLog(disk, "log", manifest, kSkippingTypes, replay).ok() == is_sound);
  FOOTFALL_CHECK(!is_sound || replay.commands == commands);
  if (!commands.empty()) CheckLogsAgain(commands, choice);
}

std::string_view TakePiece(std::string_view& input) {
  const std::string_view piece = input.substr(0, input.find('|'));
  input.remove_prefix(std::min(piece.size() + 1, input.size()));
  return piece;
}

std::vector<std::string> AssembleFiles(std::string_view pieces) {
  std::vector<std::string> files(1);
  while (!pieces.empty()) {
    const int letter = fuzz::TakeByte(pieces);
    const std::string piece(TakePiece(pieces));
    if (letter == 'n') files.emplace_back();
    if (letter == 'f') {
      files.back() += Framed(piece);
    } else {
      files.back() += letter == 'r' ? rdb::WithChecksum(piece) : piece;
    }
  }
  return files;
}

void CheckLog(std::string_view input) {
  const std::size_t choice = fuzz::TakeByte(input);
  const std::size_t cut_bytes = fuzz::TakeByte(input);
  const std::size_t zeros = fuzz::TakeByte(input);
  const absl::StatusOr<Manifest> manifest = ParseManifest(fuzz::ExactCopy(TakePiece(input)).view());
  std::vector<std::string> files = AssembleFiles(input);
  std::string& last = files.back();
  last.resize(last.size() - std::min(cut_bytes, last.size()));
  last.append(zeros, '\0');

  if (manifest.ok()) CheckPrintsAgain(*manifest, choice);
  FOOTFALL_CHECK(manifest.ok() || absl::IsDataLoss(manifest.status()));
  CheckWholeLog(manifest.value_or(Manifest{.increments = {{"only", 1}}}), files, choice);
}

std::vector<std::string> LogSeeds() {
  const std::string visit = Resp({"PFADD", "uv", "ann"});
  const std::string block = Transaction(Resp({"INCR", "n"}) + "#TS:1700000000\r\n" + visit);
  const std::string base = Rdb().substr(0, Rdb().size() - 8);
  const Manifest three = {Part{"a.rdb", 2}, {{"b b", 2}, {"c", 3, true}}, {{"old", 1}}};
  return {
      fuzz::Choices({0, 0, 0}) + "|f" + visit + "|f" + block,
      fuzz::Choices({9, 5, 40}) + "|f" + visit + "|f" + visit,
      fuzz::Choices({200, 3, 0}) + "|r" + base + "|-" + visit + block,
      fuzz::Choices({3, 4, 0}) + "|-" + Resp({"SET", "k", "v\r\n" + visit + "more"}),
      fuzz::Choices({3, 0, 0}) + "file a seq 1 type b\r\nfile 'b' seq 1 type i x y\n|-|n" + visit,
      fuzz::Choices({255, 0, 0}) + PrintManifest(three) + "|r" + base + "|n|f" + visit + "|n",
  };
}

}  // namespace
}  // namespace footfall::aof

footfall::fuzz::Target footfall::fuzz::AofTarget() {
  return {
      .check = aof::CheckLog,
      .seeds = aof::LogSeeds(),
      .dictionary = {"|f", "|r", "|n", "|-", "\r\n", "#FF1 ", "#TS:1\r\n", aof::Resp({"MULTI"}),
                     aof::Resp({"EXEC"}), aof::Resp({"DEL", "k"}), aof::Framed(""), "REDIS0004\xff",
                     "file z seq 9 type i\n", "file y.rdb seq 1 type b\n", "9223372036854775807"},
      .max_input_bytes = 512,
  };
}
