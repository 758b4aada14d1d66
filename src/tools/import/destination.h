#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/status.h"
#include "data/calendar/policy.h"
#include "sketch/rows/bookmark.h"
#include "tools/client/client.h"
#include "tools/import/batch.h"
#include "tools/import/options.h"

namespace footfall::importer {

// The series on its server. In a dry run it has nothing, and no server is asked. A failure with
// kUnavailable may pass by itself.
class Destination {
 public:
  struct Imported {
    std::vector<rows::Bookmark> bookmarks;
    std::int64_t views = 0;  // Whoever brought them.
    bool has_visitors = false;
  };

  explicit Destination(const Options& options) : options_(options), client_(options.server) {}

  // Call it first. It fails if the options contradict the series' policy.
  absl::Status LearnPolicy();
  // It has only the time zone, keep-hours, keep-minutes, the precision, the identity and its key.
  const calendar::Policy& policy() const { return policy_; }

  absl::StatusOr<Imported> AskAbout(calendar::Day day);
  // The server's error, or "" if it took the batch.
  absl::StatusOr<std::string> Send(calendar::Day day, const Batch& batch);

  // The server may not let a client idle for long.
  void Disconnect() { client_.Disconnect(); }

 private:
  absl::StatusOr<calendar::Policy> AskForPolicy();
  absl::StatusOr<remote::Reply> Call(const remote::Words& command);
  absl::StatusOr<remote::Reply> Ask(const remote::Words& command);

  const Options& options_;
  Client client_;
  calendar::Policy policy_;
};

// Whether the same command may succeed later, such as after LOADING or OOM.
bool IsPassingError(std::string_view error);

}  // namespace footfall::importer
