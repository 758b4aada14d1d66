#include "formats/resp/reader.h"

#include <cstdint>
#include <string>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "formats/resp/writer.h"

namespace footfall::resp {
namespace {

// Each element as its type, its text and its number.
std::string DescribeElements(const Writer& writer) {
  std::string all;
  for (std::string_view bytes = writer.buffer().view(); !bytes.empty();) {
    const Element element = TakeElement(bytes);
    all += static_cast<char>(element.type) + std::string(element.text) + '/';
    all += (element.is_nil() ? "nil" : std::to_string(element.number)) + ' ';
  }
  return all;
}

TEST(ReaderTest, ReadsWhatTheWriterWritesInResp2) {
  Writer writer;
  writer.Array(6);
  writer.Ok();
  writer.Error("ERR no");
  writer.Bulk("a\r\nb");
  writer.Bulk("");
  writer.Null();
  writer.NullArray();
  EXPECT_EQ(DescribeElements(writer), "*6/6 +OK/0 -ERR no/0 $a\r\nb/4 $/0 $-1/nil *-1/nil ");
}

TEST(ReaderTest, ReadsWhatTheWriterWritesInResp3) {
  Writer writer;
  writer.set_protocol(Protocol::kResp3);
  writer.Push(2);
  writer.Map(2);
  writer.Null();
  writer.Boolean(true);
  writer.Double(0.5);
  writer.BigNumber("12");
  writer.Set(1);
  writer.Verbatim("hi");
  EXPECT_EQ(DescribeElements(writer), ">2/2 %2/2 _/0 #t/0 ,0.5/0 (12/0 ~1/1 =txt:hi/6 ");
}

TEST(ReaderTest, AnIntegerIsTheSameWholeOrAsAHeader) {
  for (const std::int64_t value : {INT64_MIN, INT64_C(-1), INT64_C(0), INT64_C(35), INT64_MAX}) {
    const std::string digits = std::to_string(value);
    Writer writer;
    writer.Integer(value);
    EXPECT_EQ(DescribeElements(writer), fmt::format(":{0}/{0} ", digits));
    EXPECT_EQ(ParseHeader(':' + digits).value().number, value);
  }
}

TEST(ReaderTest, RefusesAnUnknownTypeOrABadSize) {
  for (const char* line : {"", "HTTP/1.1 200 OK", "\xff", "$", "$x", "$1 ", "$01", "$-2", "*-2",
                           "%-1", "=-1", "*9223372036854775808"}) {
    EXPECT_FALSE(ParseHeader(line)) << line;
  }
}

TEST(ReaderTest, TakesContentOnlyOnceItIsWhole) {
  Element string = ParseHeader("$2").value();
  for (const std::string_view input : {"", "a", "ab", "ab\r", "ab\n", "abc\r\n"}) {
    std::string_view bytes = input;
    EXPECT_FALSE(TakeContent(bytes, string)) << input;
    EXPECT_EQ(bytes, input);
  }
  std::string_view bytes = "ab\r\nrest";
  Element huge = ParseHeader("$9223372036854775807").value();
  EXPECT_FALSE(TakeContent(bytes, huge));
  ASSERT_TRUE(TakeContent(bytes, string));
  EXPECT_EQ(string.text, "ab");
  EXPECT_EQ(bytes, "rest");
}

}  // namespace
}  // namespace footfall::resp
