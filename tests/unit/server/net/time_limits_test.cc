// A connection's time limits, on a real event loop and a fake clock.

#include <future>
#include <string>
#include <thread>

#include <asio/local/connect_pair.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/post.hpp>
#include <asio/read.hpp>
#include <asio/write.hpp>

#include "server/net/event_loop.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class TimeLimitsTest : public CommandTest {
 protected:
  TimeLimitsTest() {
    asio::local::stream_protocol::socket far(io_);
    asio::local::connect_pair(near_, far);
    net::Socket served(loop_.io(), net::Protocol(AF_UNIX, 0), far.release());
    served.non_blocking(true);
    loop_.Adopt(std::move(served), {.id = 99, .connected_ms = clock().SteadyMillis()}, nullptr);
  }

  void Send(std::string_view line) { asio::write(near_, asio::buffer(line)); }

  // Empty once the connection is closed.
  std::string ReadPong() {
    std::string reply(sizeof "+PONG\r\n" - 1, '\0');
    std::error_code end;
    reply.resize(asio::read(near_, asio::buffer(reply), end));
    return reply;
  }

  // Returns once the loop has done all that it had to.
  void Settle() {
    for (int round = 0; round < 2; ++round) {
      std::promise<void> done;
      const std::future<void> reached = done.get_future();
      asio::post(loop_.io(), [own = std::move(done)]() mutable { own.set_value(); });
      reached.wait();
    }
  }

  // Gives the connection a reason to look at its unsent replies.
  void Prod() {
    const Reply before = Run("GET prods");
    Send("INCR prods\r\n");
    while (Run("GET prods") == before) std::this_thread::yield();
    Settle();
  }

  asio::io_context io_;
  asio::local::stream_protocol::socket near_{io_};
  net::EventLoop loop_{services(), 0};
};

TEST_F(TimeLimitsTest, IdleTimeDoesNotFollowTheWallClock) {
  for (const auto step : {24h, -48h}) {
    clock().Jump(step);
    clock().Advance(9s);
    loop_.CloseClientsIdleSince(clock().SteadyMillis() - 10'000);
    Settle();
    Send("PING\r\n");
    EXPECT_EQ(ReadPong(), "+PONG\r\n");
  }
  clock().Advance(11s);
  loop_.CloseClientsIdleSince(clock().SteadyMillis() - 10'000);
  Settle();
  EXPECT_EQ(loop_.client_count(), 0);
}

TEST_F(TimeLimitsTest, TheSoftOutputLimitDoesNotFollowTheWallClock) {
  Configure("client-output-buffer-limit", "normal 0 1kb 60");
  Run("SETRANGE large 8000000 x");
  Send("GET large\r\n");
  Prod();
  clock().Jump(24h);
  Prod();
  ASSERT_EQ(loop_.client_count(), 1);
  clock().Jump(-48h);
  clock().Advance(61s);
  Prod();
  EXPECT_EQ(loop_.client_count(), 0);
}

}  // namespace
}  // namespace footfall::test
