#include "data/series/names.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "data/keyspace/directory.h"
#include "data/keyspace/reserved.h"
#include "data/keyspace/slot.h"

namespace footfall::series {
namespace {

// A change inside the hash tag would move the key to another slot.
std::optional<std::size_t> FindSegment(std::string_view name, std::string_view segment,
                                       std::size_t from = 0) {
  const std::string_view tag = keyspace::HashTagOf(name);
  for (std::size_t at = from; at < name.size();) {
    const std::size_t end = std::min(name.find(':', at), name.size());
    const bool is_in_tag = !tag.empty() && &name[at] >= tag.data() && &name[at] <= &tag.back();
    if (!is_in_tag && name.substr(at, end - at) == segment) return at;
    at = end + 1;
  }
  return std::nullopt;
}

}  // namespace

absl::Status CheckName(std::string_view series) {
  if (series.empty() || series.size() > keyspace::kMaxSeriesNameBytes) {
    return Error("invalid series {}; expected a name of 1 to {} bytes, such as uv:{{home}}",
                 Quoted(series), keyspace::kMaxSeriesNameBytes);
  }
  if (!series.starts_with('_') || !keyspace::IsReserved(std::string{series} + ':'))
    return absl::OkStatus();
  return Error("invalid series {}; keys that start with {} are reserved", Quoted(series),
               keyspace::kReservedPrefix);
}

std::optional<std::size_t> FindUvSegment(std::string_view series) {
  if (series.starts_with("uv:")) return 0;  // As most do.
  return FindSegment(series, "uv");
}

std::string PrefixOf(std::string_view series, Measure measure) {
  constexpr std::size_t kRoomForSuffix = sizeof ":pv:month:202611";
  std::string prefix;
  prefix.reserve(series.size() + kRoomForSuffix);
  prefix += series;
  if (measure == Measure::kVisitors) return prefix;
  if (const std::optional<std::size_t> at = FindUvSegment(series)) {
    prefix[*at] = 'p';
  } else {
    prefix += kViewsEnding;
  }
  return prefix;
}

std::string KeyName(std::string_view series, Measure measure, Span span, Spelling spelling) {
  std::string name = PrefixOf(series, measure);
  AppendSuffix(name, span, spelling);
  return name;
}

Names SeriesWithViewsAt(std::string_view prefix) {
  Names names;
  const auto consider = [&](std::string name) {
    if (CheckName(name).ok() && PrefixOf(name, Measure::kViews) == prefix)
      names.push_back(std::move(name));
  };
  for (auto at = FindSegment(prefix, "pv"); at; at = FindSegment(prefix, "pv", *at + 3)) {
    std::string name{prefix};
    name[*at] = 'u';
    consider(std::move(name));
  }
  if (prefix.ends_with(kViewsEnding)) {
    consider(std::string{prefix.substr(0, prefix.size() - kViewsEnding.size())});
  }
  return names;
}

}  // namespace footfall::series
