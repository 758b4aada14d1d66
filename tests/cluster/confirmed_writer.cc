#include "cluster/confirmed_writer.h"

#include <chrono>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace footfall::test {
namespace {

constexpr std::int64_t kVisitsPerBatch = 20;

}  // namespace

ConfirmedWriter::ConfirmedWriter(const ServerProcess& primary, std::string prefix)
    : prefix_(std::move(prefix)),
      writing_(std::async(std::launch::async, &ConfirmedWriter::Write, this, primary.Connect())) {
  WaitUntil("writes are confirmed", [&] {
    return confirmed_ >= 10 * kVisitsPerBatch ||
           writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
}

void ConfirmedWriter::Write(Client client) {
  try {
    while (!stopping_) {
      const std::int64_t end = confirmed_ + kVisitsPerBatch;
      std::vector<Words> batch;
      for (std::int64_t visitor = confirmed_; visitor < end; ++visitor) {
        batch.push_back({"PFADD", prefix_ + "visitors", std::to_string(visitor)});
        batch.push_back({"INCR", prefix_ + "views"});
      }
      batch.push_back({"WAIT", "1", "0"});
      ASSERT_EQ(client.Pipeline(batch).back(), Integer(1));
      confirmed_ = end;
    }
  } catch (const ConnectionClosed&) {
    return;
  }
}

void ConfirmedWriter::ExpectSurvivalOn(const ServerProcess& server) {
  if (writing_.valid()) writing_.get();
  Client client = server.Connect();
  const Reply views = client.Call({"GET", prefix_ + "views"});
  ASSERT_EQ(views.type, '$') << views;
  EXPECT_GE(std::stoll(views.text), confirmed_);
  EXPECT_LE(std::stoll(views.text), confirmed_ + kVisitsPerBatch);

  Words add_again = {"PFADD", prefix_ + "visitors"};
  for (std::int64_t visitor = 0; visitor < confirmed_; ++visitor) {
    add_again.push_back(std::to_string(visitor));
  }
  EXPECT_EQ(client.Call(add_again), Integer(0));
}

}  // namespace footfall::test
