// What one node of a cluster asks another about a query's series, and the answer, as bytes. They
// are never stored. The first byte of a question is the version of both.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/reports/reader.h"

namespace footfall::series {

struct ShareQuestion {
  // It accepts untrusted bytes.
  static std::optional<ShareQuestion> Decode(std::string_view bytes);
  std::string Encode() const;

  Period period;
  // Never kRows. Without one, it asks Reader::MayReadRollUps.
  std::optional<Reader::Detail> detail;
};

std::string EncodeShare(const Share& share);
// It accepts untrusted bytes, and the share refers to them.
std::optional<Share> DecodeShare(std::string_view bytes);

}  // namespace footfall::series
