#pragma once

#include <memory>

#include "server/config/series_policy.h"
#include "sketch/fine/id_key.h"
#include "tools/flags.h"

namespace footfall::cli {

// The file is read as the server reads its own, so that both find the same key in it.
template <typename Options>
constexpr ValueFlag<Options> kIdKeyFlag = {
    "--id-key-file", "PATH", "The series' id key, if its policy has one.",
    [](Options& options, Text path) {
      const absl::StatusOr<fine::IdKey> key = config::ReadIdKey(path);
      if (key.ok()) options.id_key = std::make_shared<const fine::IdKey>(*key);
      return key.status();
    }};

}  // namespace footfall::cli
