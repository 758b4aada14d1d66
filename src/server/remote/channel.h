// A connection to another server, plain or TLS, for a thread that has nothing else to do.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/status.h"
#include "formats/resp/buffer.h"

struct addrinfo;
struct bio_st;
struct ssl_ctx_st;
struct ssl_st;

namespace footfall::remote {

struct Tls {
  std::shared_ptr<ssl_ctx_st> context;  // Null for a plain connection.
  std::string required_name;            // What the certificate must name, if anything.
};

// Before a handshake: says which server is wanted, and what its certificate must name.
bool NameServer(ssl_st& session, const std::string& host, const Tls& tls);

// Every failure is kUnavailable, and final. SIGPIPE must be ignored.
class Channel final : public io::Source, public io::Sink {
 public:
  // No wait outlasts `patience`.
  explicit Channel(std::chrono::seconds patience);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() override;

  absl::Status Connect(const std::string& host, int port, const Tls& tls);
  // Whether that failed because the server's certificate is not trusted.
  bool refused_certificate() const { return refused_certificate_; }

  // Makes the present wait fail, and any later one. Any thread may call this.
  void Interrupt() const;

  absl::Status Write(std::string_view bytes) override;

  // What has arrived and has not been read.
  resp::Buffer& input() { return input_; }
  // Adds to that. False if nothing came in time.
  absl::StatusOr<bool> Receive(std::chrono::milliseconds time_limit);

  // These wait for input as needed, and take the other end's close for a failure.
  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override;
  // Until `take(input())` gives a value or fails.
  template <typename Value, typename Take>
  absl::StatusOr<Value> ReceiveUntil(Take take) {
    while (true) {
      absl::StatusOr<std::optional<Value>> taken = take(input_);
      if (!taken.ok()) return taken.status();
      if (std::optional<Value>& value = *taken) return *std::move(value);
      FOOTFALL_RETURN_IF_ERROR(ReceiveMore());
    }
  }
  // Without its LF or CRLF. It passes over the blank lines that keep a link alive.
  absl::StatusOr<std::string> ReadLine();

 private:
  absl::Status ConnectTo(const addrinfo& address);
  absl::Status StartTls(const std::string& host, const Tls& tls);
  absl::Status ReceiveMore();
  absl::StatusOr<bool> Await(short events, std::chrono::milliseconds time_limit);
  // After a call on `bio_` that did nothing. False if waiting did not make it worth repeating.
  absl::StatusOr<bool> AwaitRetry(std::chrono::milliseconds time_limit);
  absl::Status InTime(const absl::StatusOr<bool>& outcome) const;

  const std::chrono::seconds patience_;
  const int interruption_;  // An eventfd.
  int socket_ = -1;         // Owned by `bio_`.
  std::unique_ptr<bio_st, void (*)(bio_st*)> bio_;
  resp::Buffer input_;
  bool refused_certificate_ = false;
};

}  // namespace footfall::remote
