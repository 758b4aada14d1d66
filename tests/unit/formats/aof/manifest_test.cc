#include "formats/aof/manifest.h"

#include <gmock/gmock.h>

#include "base/io/posix_file_system.h"
#include "support/temp_directory.h"

namespace footfall::aof {
namespace {

using testing::HasSubstr;

Manifest FullManifest() {
  return {.base = Part{"a.2.base.rdb", 2},
          .increments = {{"a.3.incr.aof", 3}, {"a.4.incr.aof", 4}},
          .history = {{"a.1.base.rdb", 1}}};
}

Manifest Parsed(std::string_view text) {
  const absl::StatusOr<Manifest> manifest = ParseManifest(text);
  EXPECT_EQ(manifest.status(), absl::OkStatus());
  return manifest.value_or(Manifest{});
}

TEST(ManifestTest, PrintsRedisLinesUnderAChecksum) {
  EXPECT_EQ(PrintManifest(FullManifest()),
            "# Delete this line if you edit the lines below. Their CRC-32C is 188d4043\n"
            "file a.2.base.rdb seq 2 type b\n"
            "file a.1.base.rdb seq 1 type h\n"
            "file a.3.incr.aof seq 3 type i\n"
            "file a.4.incr.aof seq 4 type i\n");
  EXPECT_EQ(Parsed(PrintManifest(FullManifest())), FullManifest());
}

TEST(ManifestTest, QuotesNamesThatNeedIt) {
  for (const std::string name : {"two words", "it's", "\"", "line\nend", "caf\xc3\xa9", "#"}) {
    const Manifest manifest{.increments = {{name, 1}}};
    EXPECT_EQ(Parsed(PrintManifest(manifest)), manifest) << name;
  }
}

TEST(ManifestTest, ReadsWhatRedisAndEditorsWrite) {
  EXPECT_EQ(Parsed("\xef\xbb\xbf# A comment\r\n"
                   "file \"my log.rdb\" seq 7 type b\r\n"
                   "\r\n"
                   "  TYPE i\tseq 9 file b startoffset 0 endoffset 120 \n"),
            (Manifest{.base = Part{"my log.rdb", 7}, .increments = {{"b", 9}}}));
}

TEST(ManifestTest, TheChecksumSurvivesAnEditorsWhiteSpace) {
  std::string text;
  for (const char c : PrintManifest(FullManifest())) text += c == '\n' ? " \r\n\n" : std::string{c};
  EXPECT_EQ(Parsed(text), FullManifest());
  EXPECT_EQ(Parsed(text.substr(0, text.size() - 4)), FullManifest());
}

TEST(ManifestTest, RefusesABadLineByItsNumber) {
  const std::pair<std::string, std::string> cases[] = {
      {"file b seq 2\n", "expected file NAME seq NUMBER type LETTER"},
      {"file b seq 2 type i more\n", "expected file NAME"},
      {"file b seq 2 type i file c seq 3 type i\n", "expected file NAME"},
      {"file \"b seq 2 type i\n", "unbalanced quotes"},
      {"file ../b seq 2 type i\n", "\"../b\" is not a plain file name"},
      {"file .. seq 2 type i\n", "\"..\" is not a plain file name"},
      {"file \"b\\x00\" seq 2 type i\n", "\"b\\x00\" is not a plain file name"},
      {"file a seq 2 type h\n", "\"a\" is named twice"},
      {"file b seq 0 type i\n", "expected a positive seq"},
      {"file b seq 9223372036854775807 type i\n", "expected a positive seq"},
      {"file b seq 1 type i\n", "seq 1 follows seq 1"},
      {"file b seq 2 type b\n", "\"b\" is a second base"},
      {"file b seq 2 type x\n", "expected the type b, i or h"},
      {"file b seq 2 type i", "no LF ends it"},
  };
  for (const auto& [line, reason] : cases) {
    EXPECT_THAT(
        ParseManifest("file z seq 1 type b\nfile a seq 1 type i\n" + line).status().ToString(),
        HasSubstr("DATA_LOSS: line 3: " + reason));
  }
}

TEST(ManifestTest, RefusesOneWithoutData) {
  for (const std::string_view text : {"", "# Nothing\n", "file a seq 1 type h\n"}) {
    EXPECT_EQ(ParseManifest(text).status(),
              absl::DataLossError("it names neither a base nor an increment"));
  }
}

TEST(ManifestTest, NoCutOrChangedByteAltersTheResult) {
  const std::string text = PrintManifest(FullManifest());
  for (std::size_t at = 0; at < text.size(); ++at) {
    ASSERT_EQ(ParseManifest(text.substr(0, at)).ok(), at == text.size() - 1) << at;
    for (int byte = 0; byte < 256; ++byte) {
      std::string changed = text;
      changed[at] = static_cast<char>(byte);
      // A change to the words of the first line only makes it an ordinary comment.
      ASSERT_EQ(ParseManifest(changed).value_or(FullManifest()), FullManifest()) << changed;
    }
  }
}

TEST(ManifestTest, AnEditNeedsTheChecksumDeleted) {
  const std::string text = PrintManifest({.base = Part{"a", 1}}) + "file b seq 1 type i\n";
  EXPECT_THAT(ParseManifest(text).status().ToString(), HasSubstr("delete this line"));
  EXPECT_EQ(Parsed(text.substr(text.find('\n') + 1)).increments, (std::vector<Part>{{"b", 1}}));
}

TEST(ManifestTest, OnlyAMissingFileIsNotFound) {
  const TempDirectory directory;
  io::PosixFileSystem files;
  const std::filesystem::path path = directory.path() / "manifest";
  EXPECT_TRUE(absl::IsNotFound(ReadManifest(files, path).status()));
  EXPECT_TRUE(absl::IsFailedPrecondition(ReadManifest(files, directory.path()).status()));

  WriteFile(path, "file\n");
  EXPECT_THAT(ReadManifest(files, path).status().ToString(),
              HasSubstr("DATA_LOSS: " + path.string() + ": line 1: "));
  WriteFile(path, PrintManifest(FullManifest()));
  EXPECT_EQ(ReadManifest(files, path).value_or(Manifest{}), FullManifest());
}

}  // namespace
}  // namespace footfall::aof
