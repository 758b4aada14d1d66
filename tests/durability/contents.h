// All that a server holds, as its clients see it.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "base/status.h"
#include "integration/harness/client.h"

namespace footfall::test {

struct StoredKey {
  int database;
  std::string name;

  auto operator<=>(const StoredKey&) const = default;
};

struct StoredValue {
  std::string bytes;
  std::int64_t deadline_ms = -1;

  bool operator==(const StoredValue&) const = default;
};

using Contents = std::map<StoredKey, StoredValue>;

// A sketch's cached count is blanked, since a log need not keep it.
Contents ReadContents(Client client);

// The error names the first few keys that differ.
absl::Status CompareContents(const Contents& expected, const Contents& actual);

}  // namespace footfall::test
