#pragma once

#include <cstdint>
#include <string>

#include "integration/harness/client.h"

namespace footfall::test {

// A connection to Footfall and one to Redis, which get the same commands. Any difference that is
// not deliberate fails the test.
class ServerPair {
 public:
  ServerPair(Client footfall, Client redis)
      : footfall_(std::move(footfall)), redis_(std::move(redis)) {}

  // Compares the replies, then the value and the deadline of the first key. Returns Redis's reply.
  Reply Compare(const Words& command);

  // Compares every key of every database, and returns how many there are.
  std::int64_t CompareKeyspaces();

 private:
  struct Replies {
    Reply ours;
    Reply theirs;
  };

  Replies Ask(const Words& command);
  Reply CompareExactly(const Words& command);
  void ExpectSameBytes(const Replies& replies);
  void CompareKey(const std::string& key);
  void ExchangeDumps(const std::string& key, const Replies& payloads);

  Client footfall_;
  Client redis_;
};

// PFADD of `count` visitors, numbered from `first`.
Words AddVisitors(const std::string& key, int first, int count);

}  // namespace footfall::test
