#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <utility>

#include "integration/harness/client.h"
#include "integration/harness/system.h"

namespace footfall::test {

// Sends INCR views on its own thread, until it is refused or disconnected.
class CountingWriter {
 public:
  // Returns once some have been acknowledged.
  explicit CountingWriter(Client client)
      : writing_(std::async(std::launch::async, &CountingWriter::Write, this, std::move(client))) {
    WaitUntil("writes are acknowledged", [&] { return acknowledged_ >= 100; });
  }
  ~CountingWriter() { stopping_ = true; }

  // The last count that the server gave.
  std::int64_t AwaitEnd() {
    WaitUntil("the writer is turned away", [&] {
      return writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    writing_.get();
    return acknowledged_;
  }

 private:
  void Write(Client client) {
    try {
      while (!stopping_) {
        const Reply reply = client.Run("INCR views");
        if (reply.type != ':') return;
        acknowledged_ = reply.integer();
      }
    } catch (const ConnectionClosed&) {
      return;
    }
  }

  std::atomic<std::int64_t> acknowledged_ = 0;
  std::atomic<bool> stopping_ = false;
  std::future<void> writing_;
};

}  // namespace footfall::test
