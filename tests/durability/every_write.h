#pragma once

#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "base/status.h"
#include "base/text.h"
#include "integration/command_generator.h"
#include "integration/harness/server_process.h"
#include "integration/server_pair.h"

namespace footfall::test {

// Random commands of every kind, alone, in transactions and in scripts. They use few keys, so what
// they leave is often copied to a database that they do not use, where a wrong replay still shows.
class EveryWrite {
 public:
  explicit EveryWrite(std::uint64_t seed = 1) : generator_(seed) {}

  void Run(const ServerProcess& server) {
    Client client = server.Connect();
    for (int batches = 0; batches < 32; ++batches) {
      client.Pipeline(NextBatch());
      Archive(client);
    }
    for (const Reply& reply : client.Pipeline(UngeneratedWrites())) {
      EXPECT_NE(reply.type, '-') << reply;
    }
    Archive(client);
  }

 private:
  std::vector<Words> NextBatch() {
    std::vector<Words> batch;
    const int style = batch_count_ % 4;
    while (batch.size() < 25) {
      Words command = generator_.Next("command");
      if (EqualsIgnoringCase(command[0], "flushall")) continue;
      if (style == 1) {
        command.insert(command.begin(), {"EVAL", "return redis.pcall(unpack(ARGV))", "0"});
      }
      batch.push_back(std::move(command));
    }
    // Short transactions, since one command with too few words discards all of its own.
    for (int end = 25; style == 2 && end > 0; end -= 5) {
      batch.insert(batch.begin() + end, {"EXEC"});
      batch.insert(batch.begin() + end - 5, {"MULTI"});
    }
    return batch;
  }

  std::vector<Words> UngeneratedWrites() const {
    constexpr const char* kCopyAsBytes = R"(
        redis.call('SET', KEYS[2], redis.call('GET', KEYS[1]), 'EX', 86400)
        return redis.call('PFADD', KEYS[2], 'ann'))";
    return {{"DEL", "forced"},
            AddVisitors("forced", batch_count_, 20),
            {"EVAL", kCopyAsBytes, "2", "forced", "copied"},
            {"PFDEBUG", "TODENSE", "forced"}};
  }

  void Archive(Client& client) {
    std::vector<Words> copies;
    for (const std::string& key : client.Run("KEYS *").strings()) {
      copies.push_back({"COPY", key, fmt::format("{}:{}", batch_count_, key), "DB", "7"});
    }
    client.Pipeline(copies);
    ++batch_count_;
  }

  CommandGenerator generator_;
  int batch_count_ = 0;
};

}  // namespace footfall::test
