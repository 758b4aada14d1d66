// The least that a server could do, for the floors on the performance page.
//
//   floor_server --port N ...   answers each request with ":1", by one read and one write a batch
//   floor_server                prints how long it takes only to read 30 dense sketches of 600
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/check.h"

namespace {

void Watch(int poller, int socket) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
  FOOTFALL_CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, socket, &event) == 0);
}

// The benchmark's requests have a star only at their start.
void Answer(int client) {
  static std::array<char, 1 << 16> input;
  const ssize_t size = read(client, input.data(), input.size());
  std::string replies;
  for (auto left = std::count(input.begin(), input.begin() + std::max<ssize_t>(size, 0), '*');
       left > 0; --left)
    replies += ":1\r\n";
  if (size <= 0 || write(client, replies.data(), replies.size()) < 0) close(client);
}

[[noreturn]] void Serve(std::uint16_t port) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int on = 1;
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  FOOTFALL_CHECK(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
                 bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                 listen(listener, SOMAXCONN) == 0);
  const int poller = epoll_create1(0);
  Watch(poller, listener);
  for (std::array<epoll_event, 64> events{};;) {
    const int count = epoll_wait(poller, events.data(), events.size(), -1);
    for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
      event.data.fd == listener ? Watch(poller, accept(listener, nullptr, nullptr))
                                : Answer(event.data.fd);
    }
  }
}

void TimeReading() {
  constexpr int kRounds = 50'000;
  using Sketch = std::array<std::uint64_t, 1024>;
  std::mt19937_64 random(1);
  std::vector<Sketch> sketches(600);
  for (Sketch& sketch : sketches) std::ranges::generate(sketch, random);
  std::uint64_t sum = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < 30 * kRounds; ++count) {
    // One word brings in its whole cache line.
    const Sketch& sketch = sketches[random() % sketches.size()];
    for (std::size_t word = 0; word < sketch.size(); word += 8) sum += sketch[word];
  }
  const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("{} ns (sum {:x})\n", elapsed.count() / kRounds, sum);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> words(argv, argv + argc);
  const auto port = std::ranges::find(words, "--port");
  if (words.end() - port > 1) Serve(static_cast<std::uint16_t>(std::stoi(std::string(port[1]))));
  TimeReading();
}
