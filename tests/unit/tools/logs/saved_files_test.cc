// The same visits, in files as people and their tools save them.
#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tools/logs/line_splitter.h"
#include "unit/tools/logs/scan.h"

namespace footfall::importer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string Gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string Compressed(std::string_view text, int filter) {
  std::string packed(text.size() + 1024, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_add_filter(writer, filter);
  archive_write_set_format_raw(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, packed.data(), packed.size(), &size);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_header(writer, entry);
  archive_write_data(writer, text.data(), text.size());
  archive_entry_free(entry);
  EXPECT_EQ(archive_write_free(writer), ARCHIVE_OK);
  return packed.substr(0, size);
}

std::string Utf16(std::string_view ascii, bool little_endian) {
  std::string bytes = little_endian ? "\xff\xfe" : "\xfe\xff";
  for (const char c : ascii) bytes += little_endian ? std::string{c, '\0'} : std::string{'\0', c};
  return bytes;
}

constexpr char kTable[] = "time,ip\n2026-11-07 10:00,10.0.0.1\n2026-11-08 10:00,2001:db8::a\n";
constexpr const char* kCleanFiles[] = {
    kTable,
    "10.0.0.1 - - [07/Nov/2026:10:00:00 +0000] \"GET /\" 200 5\n"
    "2001:db8::a - - [08/Nov/2026:10:00:00 +0000] \"GET /\" 200 5\n",
    "#Fields: date time c-ip\n2026-11-07 10:00:00 10.0.0.1\n2026-11-08 10:00:00 2001:db8::a\n",
    "{\"day\":\"2026-11-07\",\"ip\":\"10.0.0.1\"}\n{\"day\":\"2026-11-08\",\"ip\":\"2001:db8::a\"}"
    "\n"};

void ExpectTheSameVisitors(const std::string& bytes) {
  EXPECT_EQ(Visitors(bytes),
            (VisitorsByDay{{"2026-11-07", {"10.0.0.1"}}, {"2026-11-08", {"2001:db8::a"}}}))
      << testing::PrintToString(bytes.substr(0, 300));
}

TEST(SavedFilesTest, EveryFormatSurvivesEditorsAndTools) {
  for (const std::string file : kCleanFiles) {
    const std::string marked = "\xef\xbb\xbf" + file;
    for (const char* line_end : {"\r\n", "\r", "\r\r\n", "\n\n \n", " \n"}) {
      ExpectTheSameVisitors(Replaced(file, "\n", line_end));
    }
    for (const char* address : {"2001:DB8:0:0:0:0:0:A", "[2001:db8::a]:443", "2001:db8::a%eth0"}) {
      ExpectTheSameVisitors(Replaced(file, "2001:db8::a", address));
    }
    ExpectTheSameVisitors(file.substr(0, file.size() - 1));
    ExpectTheSameVisitors(Replaced(file, "\n", std::string("\0\n", 2)));
    ExpectTheSameVisitors(marked + marked);
    ExpectTheSameVisitors(std::string(500, '\n') + file);
    ExpectTheSameVisitors(std::string(5000, '\0') + file + std::string(100, '\0'));
    ExpectTheSameVisitors(Utf16(Replaced(file, "\n", "\r\n"), true));
    ExpectTheSameVisitors(Gzipped(Utf16(file, false)));
    ExpectTheSameVisitors(Gzipped(file.substr(0, 30)) + Gzipped("") + Gzipped(file.substr(30)) +
                          '\0');
  }
}

TEST(SavedFilesTest, TablesSurviveSpreadsheets) {
  for (const char* delimiter : {";", "\t", "|", " , "}) {
    ExpectTheSameVisitors(Replaced(kTable, ",", delimiter));
  }
  for (const char* title :
       {"sep=,\n", "Visits, by time\n,\n\n", "# exported\n", "\"Big\" report\n"}) {
    ExpectTheSameVisitors(title + std::string(kTable));
  }
  ExpectTheSameVisitors(Replaced(kTable, "time,ip", "TIME,Client\u00a0IP "));
  ExpectTheSameVisitors(Replaced(kTable, "\n", ",,\n,,,\n"));
  ExpectTheSameVisitors('"' + Replaced(Replaced(kTable, ",", "\",\""), "\n", "\"\n\"") + '"');
}

TEST(SavedFilesTest, LinesAreWholeAcrossReads) {
  std::string table = "day,ip\r\n";
  for (int i = 0; i < 15'000; ++i) table += "2026-11-07,v" + std::to_string(i) + "\r\n";
  table += "never,v\r\n";
  for (const std::string& bytes : {table, Gzipped(table), Utf16(table, true)}) {
    const Scanned scanned = Scan(bytes);
    EXPECT_EQ(scanned.days.at("2026-11-07").size(), 15'000);
    EXPECT_THAT(scanned.account.first_unreadable, ElementsAre(HasSubstr("log:15002: ")));
  }
}

TEST(SavedFilesTest, ALineOverTheLimitIsUnreadable) {
  const auto row = [](std::size_t size) { return "20261107,a," + std::string(size - 11, 'x'); };
  const Account account =
      Scan("day,ip,note\n" + row(kMaxLineBytes) + '\n' + row(kMaxLineBytes + 1) + '\n' + row(20) +
           '\n' + row(3 * kMaxLineBytes))
          .account;
  EXPECT_EQ(account.visits, 2);
  EXPECT_THAT(
      account.first_unreadable,
      ElementsAre("log:3: the line is longer than the limit of 1 MiB", HasSubstr("log:5: ")));
}

TEST(SavedFilesTest, NamesWhatItCannotDecode) {
  const std::string packed = Gzipped(kTable);
  std::string damaged = packed;
  damaged[packed.size() - 6] ^= 1;
  for (const auto& [bytes, cause] : std::map<std::string, std::string>{
           {packed.substr(0, packed.size() - 1), "gzip data is cut short"},
           {damaged, "gzip data is damaged"},
           {packed + kTable, "gzip data is damaged"},
           {Gzipped(packed), "compressed twice"},
           {Utf16(kTable, true) + 'x', "UTF-16 text is damaged"},
           {Utf16(kTable, true).substr(2), "UTF-16 without a byte-order mark"},
           {Utf16(kTable, false).substr(2), "UTF-16 without a byte-order mark"},
           {"PK\x03\x04", "save it as CSV"}}) {
    EXPECT_THAT(Scan(bytes).error, HasSubstr(cause));
  }
}

TEST(SavedFilesTest, OpensEachCompressionAndRefusesItCutShort) {
  for (const int filter : {ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD}) {
    const std::string packed = Compressed(kTable, filter);
    ExpectTheSameVisitors(packed);
    EXPECT_EQ(Scan(packed + packed).account.visits, 4) << filter;
    for (const std::size_t size : {packed.size() - 1, packed.size() / 2}) {
      EXPECT_THAT(Scan(packed.substr(0, size)).error, HasSubstr("cut short")) << filter;
    }
  }
}

TEST(SavedFilesTest, ConvertsTheGivenEncoding) {
  ScanOptions options = By({"用户"});
  options.encoding = "GBK";
  EXPECT_EQ(Visitors("day,\xd3\xc3\xbb\xa7\n20261107,\xd6\xd0\n", options), OnTheSeventh({"中"}));
  options.encoding = "no such";
  EXPECT_THAT(Scan(kTable, options).error, HasSubstr("iconv -l"));
}

TEST(SavedFilesTest, AnEmptyLogIsNoError) {
  for (const std::string& bytes : {std::string(), Gzipped("\n"), std::string("#Version: 1.0\n")}) {
    EXPECT_EQ(Visitors(bytes), VisitorsByDay());
  }
}

}  // namespace
}  // namespace footfall::importer
