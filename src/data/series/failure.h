#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::series {

// Why a read or a write of a series did nothing.
struct Failure {
  enum class Kind {
    // `name` is a key.
    kNotASketch,
    kDamagedSketch,
    kNotACounter,  // Or one that would overflow.
    kForbidden,
    kTooManyDimensions,
    kImpossibleUnion,  // A merge would give it registers that no visitors can.
    kOtherViews,       // It has views that no import brought.
    kBookmarkMoved,    // Since the importer read it.
    kRolledUp,         // That roll-up holds days that were to be deleted, and others too.
    // `name` is a series.
    kSharesViews,  // With that other one.
    kHasData,
    kHasNoData,
    kBusy,  // A script holds its shard.
  };

  // For an error of SketchList::AddGenuine.
  static Failure OfSketch(const absl::Status& why, std::string_view key) {
    return {absl::IsDataLoss(why) ? Kind::kDamagedSketch : Kind::kNotASketch, std::string{key}};
  }

  Kind kind;
  std::string name;
};

// Whether the user may use the key of that name. It is null for a user who may use any.
using MayUse = std::function<bool(std::string_view key)>;

}  // namespace footfall::series
