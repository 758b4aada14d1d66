// RDB files and DUMP payloads. An input is two choices, and then bytes that are tried as both:
//
//   0  odd if the right checksum is to be added to the bytes
//   1  how many bytes the source gives at a time, less one; also where a file is cut
#include <string>

#include "base/check.h"
#include "formats/rdb/dump.h"
#include "formats/rdb/writer.h"
#include "fuzz/target.h"
#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

std::string Written(const Entries& entries, bool compress) {
  io::StringSink sink;
  Writer writer(sink, compress);
  FOOTFALL_CHECK(writer.WriteAux("redis-bits", "64").ok());
  for (const Entry& entry : entries) {
    FOOTFALL_CHECK(writer.Write({entry.database, entry.key, entry.value, entry.deadline_ms}).ok());
  }
  FOOTFALL_CHECK(writer.Finish().ok());
  return std::move(sink).bytes();
}

void CheckSavesAgain(const Entries& entries, std::size_t choice) {
  const std::string file = Written(entries, /*compress=*/choice % 2 == 0);
  const Loaded again = Load(file);
  FOOTFALL_CHECK(again.status.ok() && again.entries == entries);
  const std::size_t cut_size = file.size() - 1 - choice % file.size();
  FOOTFALL_CHECK(absl::IsDataLoss(Load(file.substr(0, cut_size)).status));
}

void CheckFile(std::string_view file, std::size_t choice) {
  const Loaded whole = Load(file, kSkipping);
  fuzz::PiecemealSource source(file, choice + 1);
  const Loaded pieces = Load(source, kSkipping);
  FOOTFALL_CHECK(pieces.status == whole.status && pieces.entries == whole.entries &&
                 pieces.summary.skipped == whole.summary.skipped);

  const Loaded strict = Load(file);
  if (!whole.status.ok()) {
    FOOTFALL_CHECK(absl::IsDataLoss(whole.status) || absl::IsUnimplemented(whole.status));
    // Skipping is never advised for a file that would not load even then.
    FOOTFALL_CHECK(strict.status == whole.status);
    return;
  }
  FOOTFALL_CHECK(whole.summary.keys == whole.entries.size());
  FOOTFALL_CHECK(whole.summary.skipped.empty()
                     ? strict.status.ok() && strict.entries == whole.entries
                     : absl::IsUnimplemented(strict.status));
  CheckSavesAgain(whole.entries, choice);
}

void CheckDumpsAgain(std::string_view value) {
  for (const bool compress : {false, true}) {
    const absl::StatusOr<std::string> again = DecodeDump(EncodeDump(value, compress), value.size());
    FOOTFALL_CHECK(again.ok() && *again == value);
  }
}

void CheckPayload(std::string_view payload) {
  const absl::StatusOr<std::string> value = DecodeDump(payload, SIZE_MAX);
  if (!value.ok()) return;
  FOOTFALL_CHECK(value->empty() || !DecodeDump(payload, value->size() - 1).ok());
  CheckDumpsAgain(*value);
}

void CheckRdb(std::string_view input) {
  const bool add_checksum = fuzz::TakeByte(input) % 2 == 1;
  const std::size_t choice = fuzz::TakeByte(input);
  const fuzz::ExactCopy bytes(add_checksum ? WithChecksum(std::string(input)) : input);
  CheckFile(bytes.view(), choice);
  CheckPayload(bytes.view());
  CheckDumpsAgain(input);
}

std::vector<std::string> RdbSeeds() {
  const Entries entries = {{"visits", "-70000"},
                           {"7", "300", 1'900'000'000'000},
                           {"page", std::string(200, 'x'), std::nullopt, 300}};
  std::vector<std::string> sound = {
      Written(entries, /*compress=*/true),
      File("FA 'aof-base' C0 01  FB 02 01  F4 00 02 01  F8 09 F9 05 FD *4 00 'k' 'v'", "REDIS0012"),
      File("01 'list' 02 C1 *2 C3 02 01 00 61  03 'zset' 02 'a' '1' 'b' FE  F5 'lua'"),
      File("16 'hash' 01 'field' 'value' *8  07 'module' 81 *8 02 01 05 'x' 00", "VALKEY080"),
      File("1C 'array' 02 01 05  00 00 'x'  01 02 *8  F3 01 *4 03 *4 00", "REDIS0014"),
      File("1B 'stream' 01 'id' 'block' 01 05 00  05 00 00 00 01  01 'group' 05 00 01  01 *24 01 "
           "01 'reader' *16 01 *16  00  01 01 01 'producer' 01 'message' 05 00 01 00",
           "REDIS0014"),
  };
  for (const Entry& entry : entries) sound.push_back(EncodeDump(entry.value, /*compress=*/true));

  std::vector<std::string> seeds = {fuzz::Choices({0, 0}) + "REDIS0004" + Bytes("00 'k' 'v' FF")};
  for (const std::string& bytes : sound) {
    seeds.push_back(fuzz::Choices({1, 2}) + bytes.substr(0, bytes.size() - 8));
  }
  return seeds;
}

}  // namespace
}  // namespace footfall::rdb

footfall::fuzz::Target footfall::fuzz::RdbTarget() {
  using rdb::Bytes;
  return {
      .check = rdb::CheckRdb,
      .seeds = rdb::RdbSeeds(),
      .dictionary = {"REDIS0014", "VALKEY080", Bytes("FA 'aof-preamble' '1'"), Bytes("00 'k' 'v'"),
                     Bytes("C3 05 0A 00 61 E0 00 00"), Bytes("80 FF FF FF FF"),
                     Bytes("81 FF FF FF FF FF FF FF FF"), Bytes("FF 00 00 00 00 00 00 00 00"),
                     "-2147483648"},
      .max_input_bytes = 1024,
  };
}
