#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class HllTest : public CommandTest {
 protected:
  // Expects every sketch command to refuse the string, wherever it stands, and to change nothing.
  void ExpectRefused(const std::string& bytes, const Reply& error) {
    RunWords({"SET", "bad", bytes});
    Run("PFADD good ann");
    const Reply good = Run("GET good");
    for (const char* command : {"PFADD bad x", "PFADD bad", "PFCOUNT bad", "PFCOUNT good bad",
                                "PFMERGE bad good", "PFMERGE good bad", "PFMERGE new good bad"}) {
      EXPECT_EQ(Run(command), error) << command;
    }
    EXPECT_EQ(Run("MGET bad good new"), Array({Bulk(bytes), good, Null()}));
  }
};

TEST_F(HllTest, AddAnswersWhetherTheSketchChanged) {
  EXPECT_EQ(Run("PFADD uv"), Integer(1));
  EXPECT_EQ(Run("PFADD uv"), Integer(0));
  EXPECT_EQ(Run("PFADD uv ann bob"), Integer(1));
  EXPECT_EQ(Run("PFADD uv bob ann"), Integer(0));
  EXPECT_EQ(Run("PFADD uv ann \"\" bob"), Integer(1));
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(3));
}

TEST_F(HllTest, RepeatVisitsAndCountsAreNotChanges) {
  Run("PFADD uv ann");
  const std::string changes = Info("rdb_changes_since_last_save");
  Run("PFADD uv ann");
  Run("PFCOUNT uv");
  EXPECT_EQ(Info("rdb_changes_since_last_save"), changes);
}

TEST_F(HllTest, MissingKeysCountAsEmptyAndStayMissing) {
  Run("PFADD mon ann bob");
  Run("PFADD tue bob cy");
  EXPECT_EQ(Run("PFCOUNT wed"), Integer(0));
  EXPECT_EQ(Run("PFCOUNT mon tue wed mon"), Integer(3));
  EXPECT_EQ(Run("EXISTS wed"), Integer(0));
}

TEST_F(HllTest, OnlyASingleKeyCountRefreshesTheHeader) {
  Run("PFADD uv ann bob");
  Run("PFCOUNT uv other");
  EXPECT_EQ(Run("GETRANGE uv 8 15"), Bulk(std::string("\0\0\0\0\0\0\0\x80", 8)));
  Run("PFCOUNT uv");
  EXPECT_EQ(Run("GETRANGE uv 8 15"), Bulk(std::string("\2\0\0\0\0\0\0\0", 8)));
  Run("PFMERGE uv");
  EXPECT_EQ(Run("GETRANGE uv 8 15"), Bulk(std::string("\2\0\0\0\0\0\0\x80", 8)));
}

TEST_F(HllTest, MergeKeepsTheDestinationsElementsAndDeadline) {
  Run("PFADD week ann");
  Run("EXPIRE week 600");
  Run("PFADD mon bob");
  Run("EXPIRE mon 60");
  EXPECT_EQ(Run("PFMERGE week mon week"), Ok());
  EXPECT_EQ(Run("PFMERGE month mon"), Ok());
  clock().Advance(61s);
  EXPECT_EQ(Run("PFCOUNT week"), Integer(2));
  EXPECT_EQ(Run("TTL week"), Integer(539));
  EXPECT_EQ(Run("TTL month"), Integer(-1));
}

TEST_F(HllTest, AMergeOfNothingCreatesAnEmptySketch) {
  EXPECT_EQ(Run("PFMERGE lone"), Ok());
  EXPECT_EQ(Run("PFMERGE gap missing other"), Ok());
  EXPECT_EQ(Run("STRLEN lone"), Integer(18));
  EXPECT_EQ(Run("GET gap"), Run("GET lone"));
}

TEST_F(HllTest, TheDeadlineOutlastsEveryChangeOfForm) {
  Run("PFADD uv ann");
  Run("EXPIRE uv 60");
  AddVisitors("uv", "v", 10'000);
  EXPECT_EQ(Run("TTL uv"), Integer(60));
}

TEST_F(HllTest, TheSparseLimitIsASetting) {
  AddVisitors("default", "v", 100);
  Configure("hll-sparse-max-bytes", "100");
  AddVisitors("small", "v", 100);
  EXPECT_LT(Run("STRLEN default").integer(), 400);
  EXPECT_EQ(Run("STRLEN small"), Integer(12304));
  EXPECT_EQ(Run("PFCOUNT small"), Run("PFCOUNT default"));
}

TEST_F(HllTest, BytesFromGetAreASketchAgainAfterSet) {
  for (const int visitors : {3, 500, 20'000}) {
    AddVisitors("uv", "v", visitors);
    const Reply bytes = Run("GET uv");
    RunWords({"SET", "twin", bytes.text});
    EXPECT_EQ(Run("GET twin"), bytes);
    EXPECT_EQ(Run("PFADD twin v1"), Integer(0));
    EXPECT_EQ(Run("PFCOUNT twin"), Run("PFCOUNT uv"));
  }
}

TEST_F(HllTest, AnUnusualSpellingOfASketchLastsUntilItChanges) {
  // Five registers of rank 1 as runs of two and three, where we would write four and one.
  const std::string body("\x81\x82\x7f\xfa", 4);
  RunWords({"SET", "uv", std::string("HYLL\1\0\0\0\0\0\0\0\0\0\0\x80", 16) + body, "EX", "60"});
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(5));
  EXPECT_EQ(Run("PFADD uv"), Integer(0));
  EXPECT_EQ(Run("PFMERGE copy uv"), Ok());
  EXPECT_EQ(Run("GET uv"), Bulk(std::string("HYLL\1\0\0\0\5\0\0\0\0\0\0\0", 16) + body));
  EXPECT_EQ(Run("PFADD uv ann"), Integer(1));
  EXPECT_EQ(Run("PFCOUNT uv copy"), Integer(6));
  EXPECT_EQ(Run("TTL uv"), Integer(60));
}

TEST_F(HllTest, OtherStringsAreRefused) {
  for (const char* text : {"", "41", "HYLL", "the front page of the shop"}) {
    ExpectRefused(text, Err("WRONGTYPE Key is not a valid HyperLogLog string value."));
  }
}

TEST_F(HllTest, DamagedSketchesAreRefusedEvenWithAFreshCount) {
  AddVisitors("uv", "v", 50);
  Run("PFCOUNT uv");
  const std::string bytes = Run("GET uv").text;
  for (const std::string& damaged : {bytes + "hello", bytes.substr(0, 60), bytes.substr(0, 16)}) {
    ExpectRefused(damaged, Err("INVALIDOBJ Corrupted HLL object detected"));
  }
}

}  // namespace
}  // namespace footfall::test
