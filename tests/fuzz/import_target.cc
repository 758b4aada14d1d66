// What footfall import reads. The input is:
//
//   byte 0  the size of the pieces in which the file arrives, less one
//   byte 1  the format, the fields, the filters and the zones
//   rest    a file, which is also tried as a --log-format and as a URI
#include "base/check.h"
#include "fuzz/target.h"
#include "sketch/rows/visit.h"
#include "tools/client/endpoint.h"
#include "tools/logs/scanner.h"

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
  if ((bits & 8) != 0) options.kept.set();
  if ((bits & 16) != 0) options.fields.visitor = {"cookie.id|query.id|ip"};
  if ((bits & 32) != 0) {
    options.log_format = importer::ParseLogFormat(R"(%h (%{X-Forwarded-For}i) %t "%r" %s)").value();
  }
  return options;
}

struct Transcript final : importer::EntrySink {
  absl::Status Add(const importer::Entry& entry) override {
    const std::string day = calendar::Label(entry.day);
    FOOTFALL_CHECK(calendar::ParseLabel(day, calendar::Unit::kDay) == entry.day);
    FOOTFALL_CHECK(rows::Visit().ParseLabels(entry.labels).ok());
    text += fmt::format("{} {} {} {}", day, entry.time_ms.value_or(0), entry.text, entry.visitor);
    for (const std::string_view label : entry.labels) text += label;
    visits += entry.counts ? 1 : 0;
    return absl::OkStatus();
  }

  std::string text;
  std::int64_t visits = 0;
};

// All that an import would be told of the file, or nothing if it fails.
std::string ImportOutcome(std::string_view file, std::size_t piece_bytes, std::uint8_t bits) {
  Transcript transcript;
  importer::Scanner scanner(ChooseScanOptions(bits), ZoneWithSummerTime());
  if (!scanner.Scan("log", std::make_unique<PiecemealSource>(file, piece_bytes), transcript).ok()) {
    return "";
  }
  FOOTFALL_CHECK(transcript.visits == scanner.account().visits);
  for (const std::string& line : scanner.account().first_unreadable) transcript.text += line;
  return transcript.text + std::to_string(scanner.account().lines());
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

  importer::ParseLogFormat(ExactCopy(input).view()).IgnoreError();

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
                plain + R"([{"day":20261107,"ip":"a","url":"/?utm_source=%41","x":,"y":"\x22"}])",
                plain + R"({"log":"day,ip\n","stream":"stdout"})"
                        "\n2026-11-07T stdout F 20261107,a",
                Choices({5, 32}) + R"(::1 (a, 192.0.2.1) [07/Nov/2026:10:00:00] "GET /a b" 200)",
                plain + R"(log_format a '$remote_addr ${msec}' "\t$host$uri";)",
                plain + "rediss://ann:p%40ss@[::1]:7000/3"},
      .dictionary = {"#Fields:", "\xef\xbb\xbf", "\xc2\xa0", "\r\n", "\"\"", "null", "1.2E+17",
                     "UTC", "GMT+8", "9999-12-31", "1970-01-01", "23:59:60", "1794045600250"},
      .max_input_bytes = 2048,
  };
}

}  // namespace footfall::fuzz
