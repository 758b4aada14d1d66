#pragma once

#include <string_view>

#include "base/status.h"
#include "clients/session.h"
#include "commands/services.h"
#include "commands/worker.h"
#include "resp/request_parser.h"

namespace footfall::commands {

// Repeats the commands of a log, ours or Redis's, with the handlers that clients get. No key
// expires meanwhile, and no rule, limit on memory or statistic applies.
class Replayer {
 public:
  // It uses the first thread's counters, and so must not run beside that thread.
  explicit Replayer(const Services& services);
  ~Replayer();

  // Whether Run knows a command of that name.
  static bool Knows(const CommandTable& table, std::string_view name);

  // Fails with kUnimplemented for a command that Footfall lacks, and with kNotFound for one that
  // needs a key which is missing.
  absl::Status Run(resp::Arguments args);

 private:
  absl::Status RunHandler(resp::Arguments args);
  absl::Status RunMSetEx(resp::Arguments args);

  Worker worker_;
  clients::Session session_;
};

}  // namespace footfall::commands
