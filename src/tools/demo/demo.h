// Fills a server with generated traffic, and keeps it moving.
#pragma once

#include <chrono>
#include <memory>
#include <ostream>
#include <string>

#include "base/clock.h"
#include "base/status.h"
#include "sketch/fine/id_key.h"
#include "tools/client/endpoint.h"

namespace footfall::demo {

struct Options {
  int days = 120;  // Of a series that is new, with today.
  bool fill_only = false;
  bool remove = false;
  std::chrono::milliseconds tick{1000};       // Between sends, once it is live.
  std::string program = "footfall";           // As the user calls it, for advice.
  std::shared_ptr<const fine::IdKey> id_key;  // Its policy inherits that of a wider one.
  importer::Endpoint server;
};

// Once it is live, it waits for a server that is away, and returns if its data is removed or
// refused.
absl::Status Run(const Options& options, const Clock& clock, std::ostream& out);

}  // namespace footfall::demo
