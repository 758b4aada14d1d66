// Following a real Redis that changes strings with commands that Footfall does not offer.
#include <random>

#include <fmt/core.h>

#include "replication/links.h"

namespace footfall::test {
namespace {

// Each key sees few changes, so that a wrong one is not written over.
std::vector<Words> RandomBitmapWrites() {
  std::mt19937 random(1);
  const auto one_of = [&](const Words& choices) { return choices[random() % choices.size()]; };
  const auto key = [&] { return fmt::format("k{}", random() % 500); };
  const auto below = [&](unsigned limit) { return std::to_string(random() % limit); };
  std::vector<Words> writes;
  for (int round = 0; round < 500; ++round) {
    writes.push_back({"SETBIT", key(), below(100), below(2)});
    Words& fields = writes.emplace_back(Words{"BITFIELD", key(), "GET", "u8", "900"});
    for (int step = 0; step < 3; ++step) {
      fields.insert(fields.end(),
                    {"OVERFLOW", one_of({"WRAP", "SAT", "FAIL"}), one_of({"SET", "INCRBY"}),
                     one_of({"u1", "u7", "u63", "i1", "i5", "i16", "i64"}),
                     one_of({below(70), '#' + below(3)}),
                     one_of({below(40), "-3", "-70000", "4000000000000000000"})});
    }
    if (round % 5 != 0) continue;
    writes.push_back({"BITOP", one_of({"AND", "OR", "XOR"}), key(), key(), key(), key()});
    writes.push_back({"BITOP", "NOT", key(), key()});
    writes.push_back({"EXPIRE", key(), "100000"});
  }
  return writes;
}

TEST(TranslationTest, BitmapsEndUpAsTheyDoOnRedis) {
  RedisProcess redis;
  FootfallProcess replica;
  StartForSyncs(redis);
  StartForSyncs(replica);
  FollowAndAwait(replica, redis);
  for (const Reply& reply : redis.Connect().Pipeline(RandomBitmapWrites()))
    ASSERT_NE(reply.type, '-') << reply.text;
  ExpectConverged(replica, redis);
}

}  // namespace
}  // namespace footfall::test
