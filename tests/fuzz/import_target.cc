// What footfall import reads. The input is:
//
//   byte 0  the size of the pieces in which the file arrives, less one
//   byte 1  the fields, the date format and the zones
//   rest    a file, which is also tried as a URI
#include "base/check.h"
#include "fuzz/target.h"
#include "sketch/hll/redis_bytes.h"
#include "tools/import/endpoint.h"
#include "tools/import/report.h"
#include "tools/import/scanner.h"

namespace footfall::fuzz {
namespace {

const calendar::Zone& ZoneWithSummerTime() {
  static const calendar::Zone zone = calendar::Zone::Load("America/Sao_Paulo").value();
  return zone;
}

importer::ScanOptions ChooseScanOptions(std::uint8_t bits) {
  importer::ScanOptions options;
  if ((bits & 1) != 0) options.fields.visitor = {"user", "extra1"};
  if ((bits & 2) != 0) options.date_format = "%d/%m/%Y";
  if ((bits & 4) != 0) options.input_zone = calendar::Zone();
  return options;
}

// All that an import would print and send, or nothing if it fails.
std::string ImportOutcome(std::string_view file, std::size_t piece_bytes, std::uint8_t bits) {
  importer::Tally tally(/*exact=*/true);
  importer::Scanner scanner(ChooseScanOptions(bits), ZoneWithSummerTime(), tally);
  if (!scanner.Scan("log", std::make_unique<PiecemealSource>(file, piece_bytes)).ok()) return "";

  std::string outcome = importer::DescribeScan(scanner.account(), ZoneWithSummerTime());
  std::int64_t visits = 0;
  for (const auto& [day, count] : tally.days()) {
    FOOTFALL_CHECK(calendar::ParseLabel(calendar::Label(day), calendar::Unit::kDay) == day);
    outcome += calendar::Label(day) + hll::Encode(count.sketch);
    visits += count.visits;
  }
  FOOTFALL_CHECK(visits == scanner.account().visits);
  if (!file.starts_with('\x1f')) {  // Inflated, it may have more lines.
    FOOTFALL_CHECK(scanner.account().lines() <=
                   std::ranges::count(file, '\n') + std::ranges::count(file, '\r') + 1);
  }
  return outcome;
}

void CheckImport(std::string_view input) {
  const std::size_t piece_bytes = TakeByte(input) + 1;
  const std::uint8_t bits = TakeByte(input);
  const std::string outcome = ImportOutcome(input, input.size() + 1, bits);
  FOOTFALL_CHECK(ImportOutcome(input, piece_bytes, bits) == outcome);

  // Signatures of other files lie at fixed offsets, which a CR would move.
  const bool is_text =
      std::ranges::all_of(input, [](signed char c) { return c >= ' ' || c == '\n'; });
  if (is_text && input.find("1AY&SY") == std::string_view::npos) {
    std::string with_crlf;
    for (const char c : input) with_crlf += c == '\n' ? "\r\n" : std::string(1, c);
    FOOTFALL_CHECK(ImportOutcome(with_crlf, piece_bytes, bits) == outcome);
  }

  importer::Endpoint endpoint;
  if (endpoint.SetUri(ExactCopy(input).view()).ok()) FOOTFALL_CHECK(endpoint.port != 0);
}

// A header, one stored block, and its checksum and length.
std::string GzipSeed() {
  using namespace std::string_literals;
  return "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x12\0\xed\xff"s + "day,ip\n20261107,a\n" +
         "\x20\x4e\x45\x39\x12\0\0\0"s;
}

}  // namespace

Target ImportTarget() {
  const std::string log =
      R"(shop:443 10.0.0.1, ::1 - ann [07/Nov/2026:10:00:00 +0800] "GET /" 200 5 "-" "a \"b" u7)";
  std::string utf16 = "\xff\xfe";
  for (const char c : log) utf16 += {c, '\0'};
  const std::string plain = Choices({6, 0});
  return {
      .check = CheckImport,
      .seeds = {plain + log, Choices({0, 1}) + log, plain + utf16, plain + GzipSeed() + GzipSeed(),
                plain + "#Fields: date time c-ip x\n2026-11-07 10:00:00 2001:db8::1 \"a b\"\n",
                plain + R"({"ts":1794045600.5,"request":{"client_ip":["[::ffff:1.2.3.4]:80"]}})",
                Choices({2, 1}) +
                    R"({"date":"Sat, 7 Nov 2026","time":"9:05 PM","user":7,"extra1":""})",
                Choices({3, 6}) +
                    "Title\nDate;IP;note\n03/04/2026 10:00;\"10.0.0.1\";\"a\n\"\"\"\n",
                plain + "day\tip\n2026年11月7日\ta\n20261107T100000Z\tb\n25.11.2026\tc\n",
                plain + "rediss://ann:p%40ss@[::1]:7000/3"},
      .dictionary = {"#Fields:", "\xef\xbb\xbf", "\xc2\xa0", "\r\n", "\"\"", "null", "1.2E+17",
                     "UTC", "GMT+8", "9999-12-31", "1970-01-01", "23:59:60", "1794045600250"},
      .max_input_bytes = 2048,
  };
}

}  // namespace footfall::fuzz
