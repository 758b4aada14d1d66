// The parts that several of the UV commands' replies share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "data/calendar/policy.h"
#include "formats/resp/writer.h"

namespace footfall::commands {

template <typename Number>
void WriteOrNull(resp::Writer& reply, std::optional<Number> number) {
  number ? reply.Integer(static_cast<std::int64_t>(*number)) : reply.Null();
}

inline void WriteOrNull(resp::Writer& reply, std::optional<calendar::Day> day) {
  day ? reply.Bulk(calendar::Label(*day)) : reply.Null();
}

inline void WriteUnlessEmpty(resp::Writer& reply, std::string_view text) {
  text.empty() ? reply.Null() : reply.Bulk(text);
}

inline void WriteCounts(resp::Writer& reply,
                        std::initializer_list<std::pair<std::string_view, std::uint64_t>> fields) {
  for (const auto& [name, count] : fields)
    reply.Field(name).Integer(static_cast<std::int64_t>(count));
}

// That many fields of a map.
inline constexpr std::size_t kPolicyFieldCount = 8;
inline void WritePolicyFields(resp::Writer& reply, const calendar::Policy& policy) {
  WriteUnlessEmpty(reply.Field("match"), policy.match);
  reply.Field("time-zone").Bulk(policy.zone.name());
  reply.Field("day-format").Bulk(FormatOf(policy.day_format));
  WriteOrNull(reply.Field("keep-days"), policy.keep_days);
  WriteOrNull(reply.Field("keep-weeks"), policy.keep_weeks);
  WriteOrNull(reply.Field("keep-months"), policy.keep_months);
  reply.Field("all-time").Integer(policy.all_time ? 1 : 0);
  reply.Field("count-views").Integer(policy.count_views ? 1 : 0);
}

// These end a map.
inline constexpr std::size_t kDetailPolicyFieldCount = 7;
inline void WriteDetailPolicyFields(resp::Writer& reply, const calendar::Policy& policy) {
  WriteOrNull(reply.Field("keep-hours"), policy.keep_hours);
  WriteOrNull(reply.Field("keep-minutes"), policy.keep_minutes);
  reply.Field("max-values").Integer(policy.max_values.value_or(calendar::kDefaultMaxValues));
  reply.Field("max-rows").Integer(policy.max_rows.value_or(calendar::kDefaultMaxRows));
  reply.Field("precision").Bulk(policy.has_high_precision ? "high" : "standard");
  WriteUnlessEmpty(reply.Field("identity"), policy.identity.label);
  WriteUnlessEmpty(reply.Field("id-key-fingerprint"), policy.identity.key_fingerprint);
}

}  // namespace footfall::commands
