#include <thread>

#include "base/sha1.h"
#include "engine_fixture.h"

namespace footfall::scripting {
namespace {

class CacheTest : public EngineFixture {
 protected:
  static std::string Source(std::size_t number) { return fmt::format("return {}", number); }
  bool Has(std::size_t number) { return cache_.Contains(Sha1Hex(Source(number))); }
};

TEST_F(CacheTest, AnyEngineFindsAScriptByItsDigestInAnyCase) {
  EXPECT_EQ(Eval("return 1"), ":1");
  Engine other(cache_);
  const Script* script = other.Find("E0E1F9FABFC9D4800C877A703B823AC0578FF8DB");
  ASSERT_NE(script, nullptr);
  EXPECT_EQ(script->sha, "e0e1f9fabfc9d4800c877a703b823ac0578ff8db");
  EXPECT_EQ(other.Find("e0e1"), nullptr);

  cache_.Flush();

  resp::Writer reply;
  other.Run(*script, {}, {}, host_, reply);
  EXPECT_EQ(reply.buffer().view(), ":1\r\n");
  EXPECT_EQ(other.Find(Sha1Hex("return 1")), nullptr);
  EXPECT_EQ(engine_.Find(Sha1Hex("return 1")), nullptr);
}

TEST_F(CacheTest, KeepsNoScriptThatFailsToCompile) {
  Eval("return (");
  Eval("return 1");
  EXPECT_EQ(cache_.statistics().scripts, 1);
  EXPECT_EQ(cache_.source_bytes(), 8);
}

TEST_F(CacheTest, EvictsTheLeastRecentlyUsedScriptThatCameByEval) {
  for (std::size_t i = 0; i < Cache::kMaxEvalScripts; ++i) Eval(Source(i));
  ASSERT_TRUE(engine_.Load(Source(0), Engine::Origin::kScriptLoad).ok());
  Eval(Source(1));
  Engine(cache_).Find(Sha1Hex(Source(2)));

  Eval(Source(1000));
  Eval(Source(1001));
  EXPECT_TRUE(Has(0) && Has(1) && Has(2) && Has(4));
  EXPECT_FALSE(Has(3));
  EXPECT_EQ(engine_.Find(Sha1Hex(Source(3))), nullptr);

  for (std::size_t i = 2000; i < 3000; ++i) ASSERT_EQ(Eval(Source(i)), fmt::format(":{}", i));
  EXPECT_TRUE(Has(0));
  EXPECT_EQ(cache_.statistics().scripts, Cache::kMaxEvalScripts + 1);
  EXPECT_EQ(cache_.statistics().evicted, 1001);
}

TEST_F(CacheTest, AnEngineFreesTheFunctionsOfRemovedScripts) {
  const auto heap_kib = [&] {
    return std::stoi(Eval("collectgarbage() return gcinfo()").substr(1));
  };
  const int before = heap_kib();
  for (std::size_t i = 0; i < 20; ++i) Eval(fmt::format("return '{:10240}'", i));
  EXPECT_GT(heap_kib(), before + 190);
  cache_.Flush();
  EXPECT_LT(heap_kib(), before + 20);
}

TEST_F(CacheTest, ThreadsRunTheRightScriptsWhileOthersFlush) {
  const auto work = [&] {
    Engine engine(cache_);
    FakeHost host;
    for (std::size_t i = 0; i < 2000; ++i) {
      const auto script = engine.Load(Source(i % 7), Engine::Origin::kEval);
      ASSERT_TRUE(script.ok());
      if (i % 11 == 0) cache_.Flush();
      resp::Writer reply;
      engine.Run(**script, {}, {}, host, reply);
      ASSERT_EQ(reply.buffer().view(), fmt::format(":{}\r\n", i % 7));
    }
  };
  const std::jthread threads[] = {std::jthread(work), std::jthread(work), std::jthread(work)};
}

}  // namespace
}  // namespace footfall::scripting
