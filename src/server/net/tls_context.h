#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "base/status.h"
#include "server/config/settings.h"

struct ssl_ctx_st;

namespace footfall::net {

// The certificate, key, authorities and ciphers for new connections. A connection keeps the
// context that it started with.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

// The context that new connections get, which CONFIG SET replaces. Null without TLS. Thread-safe.
class LiveTlsContext {
 public:
  TlsContext Get() const {
    const std::lock_guard lock(mutex_);
    return context_;
  }
  void Replace(TlsContext context) {
    const std::lock_guard lock(mutex_);
    context_ = std::move(context);
  }

 private:
  mutable std::mutex mutex_;
  TlsContext context_;
};

// Reads the files that the tls-* settings name. An error is one line that names the setting.
absl::StatusOr<TlsContext> LoadTlsContext(const config::Settings& settings);

// The same, for connections to a primary or a Sentinel. As in Redis, their certificates must come
// from the authorities, and may have any name. Null unless tls-replication is on.
absl::StatusOr<TlsContext> LoadOutgoingTlsContext(const config::Settings& settings);

// Empties this thread's queue of OpenSSL errors, and returns the first, which is the cause.
std::string TakeTlsError();

}  // namespace footfall::net
