#include "server/failover/hello.h"

#include <vector>

#include <absl/strings/str_split.h>

#include "base/numbers.h"

namespace footfall::failover {

std::optional<Hello> Hello::Parse(std::string_view message) {
  const std::vector<std::string> fields =
      absl::StrSplit(absl::string_view(message.data(), message.size()), absl::MaxSplits(',', 8));
  if (fields.size() != 8) return std::nullopt;
  const auto sentinel = config::Address::Parse(fields[0], fields[1]);
  const std::int64_t current_epoch = ParseInteger(fields[3]).value_or(-1);
  const auto primary = config::Address::Parse(fields[5], fields[6]);
  const std::int64_t config_epoch = ParseInteger(fields[7]).value_or(-1);
  if (!sentinel || !primary || current_epoch < 0 || config_epoch < 0) return std::nullopt;
  return Hello{sentinel->ToString(), current_epoch, *primary, config_epoch};
}

}  // namespace footfall::failover
