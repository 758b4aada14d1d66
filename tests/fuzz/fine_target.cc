// The bytes of a fine sketch, alone and inside the full form and a dump. Whatever is taken can be
// counted, compared and written again.
#include <string>

#include "base/check.h"
#include "data/transfer/dump.h"
#include "data/transfer/sent_sketch.h"
#include "formats/rdb/crc64.h"
#include "fuzz/target.h"
#include "sketch/fine/cohorts.h"

namespace footfall::fine {
namespace {

constexpr std::uint8_t kAsRegisters = 1;
constexpr std::uint8_t kAsFullForm = 2;
constexpr std::uint8_t kAsDump = 3;

std::string WithChecksum(std::string_view body) {
  std::string bytes(body);
  rows::AppendNumber(bytes, rdb::Crc64(body), 8);
  return bytes;
}

void CheckSketchBytes(std::string_view bytes) {
  Sketch sketch;
  const bool is_sound = sketch.Append(fuzz::ExactCopy(bytes).view());
  Sketch again;
  FOOTFALL_CHECK(again.Append(sketch.Encode()) == is_sound && again.Fold() == sketch.Fold());

  std::vector<Set> sets(2);
  sets[0].Add(sketch);
  sets[1].Add(Tokens{TokenOf("ann")});
  for (const Cohort& cohort : FollowCohorts(sets, {})) {
    for (const Cardinality& each :
         {cohort.size, cohort.returning.empty() ? cohort.size : cohort.returning[0]})
      FOOTFALL_CHECK(each.bounds.low <= each.count && each.count <= each.bounds.high);
  }
}

void CheckFine(std::string_view input) {
  const std::uint8_t choice = fuzz::TakeByte(input) % 4;
  if (choice == kAsFullForm) {
    const calendar::Identity identity{"cookie"};
    const auto sent =
        series::SentSketch::Decode(fuzz::ExactCopy(WithChecksum(input)).view(), &identity);
    FOOTFALL_CHECK(!sent.ok() ||
                   series::SentSketch::Decode(sent->EncodeFull(identity), &identity).ok());
  } else if (choice == kAsDump) {
    const auto dump = series::Dump::Decode(fuzz::ExactCopy(WithChecksum(input)).view());
    FOOTFALL_CHECK(!dump.ok() || series::Dump::Decode(dump->Encode()).ok());
  } else if (choice == kAsRegisters && !input.empty()) {
    // They are too long for the fuzzer, so its input is repeated.
    std::string bytes = "R";
    while (bytes.size() <= sizeof(Registers)) bytes += input;
    CheckSketchBytes(bytes.substr(0, 1 + sizeof(Registers)));
  } else {
    CheckSketchBytes(input);
  }
}

std::vector<std::string> FineSeeds() {
  series::SentSketch sent;
  Sketch& sketch = sent.fine.emplace();
  for (const char* id : {"ann", "bob", "cy"}) sketch.Add(TokenOf(id));
  series::Dump dump{.identity = {"cookie", "00ff"}, .span = calendar::kAllTime};
  dump.keys.push_back({series::Measure::kVisitors, calendar::Spelling::kCompact,
                       keyspace::Value(hll::Sketch()), sketch});
  const auto without_checksum = [](const std::string& bytes) {
    return bytes.substr(0, bytes.size() - 8);
  };
  return {fuzz::Choices({0}) + sketch.Encode(), fuzz::Choices({kAsRegisters, 0, 4, 0, 0, 9, 204}),
          fuzz::Choices({kAsFullForm}) + without_checksum(sent.EncodeFull({"cookie"})),
          fuzz::Choices({kAsDump}) + without_checksum(dump.Encode())};
}

}  // namespace
}  // namespace footfall::fine

footfall::fuzz::Target footfall::fuzz::FineTarget() {
  return {.check = fine::CheckFine,
          .seeds = fine::FineSeeds(),
          .dictionary = {"FULL", "HYLL"},
          .max_input_bytes = 512};
}
