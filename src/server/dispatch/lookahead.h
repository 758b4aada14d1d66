// Reads the next few requests of a pipeline before any of them runs, and prefetches their keys, so
// that their cache misses overlap. Nothing that it does depends on the requests before.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "server/dispatch/command_table.h"
#include "server/dispatch/request.h"
#include "server/dispatch/worker.h"

namespace footfall::dispatch {

// A request's words, with what can be worked out from them alone.
struct Resolved {
  // `previous` is the request before it, if that still exists.
  void Assign(resp::Arguments words, const sessions::Session& session, const Services& services,
              const Request* previous = nullptr);

  resp::Arguments args;
  Lookup lookup{};
  std::optional<Request> request;  // If the command was found.
  std::size_t wire_bytes = 0;
};

class Lookahead {
 public:
  // The plain requests at the start of `input`, as many as fit. They last until the next call.
  std::span<Resolved> Read(std::string_view input, const sessions::Session& session,
                           Worker& worker);

 private:
  static void PrefetchKeys(std::span<const Resolved> requests, int database, const Worker& worker);

  // About as many cache misses as a core can have under way.
  static constexpr std::size_t kMaxRequests = 16;
  static constexpr std::size_t kEnoughWords = 96;
  static constexpr std::size_t kMaxWords = 1024;

  std::array<std::string_view, kMaxWords> words_;
  std::array<Resolved, kMaxRequests> requests_;
};

}  // namespace footfall::dispatch
