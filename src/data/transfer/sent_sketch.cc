#include "data/transfer/sent_sketch.h"

#include <cstdint>
#include <utility>

#include "base/status.h"
#include "data/reports/visitors.h"
#include "data/series/policy_text.h"
#include "formats/rdb/crc64.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::series {
namespace {

using calendar::Identity;

constexpr std::string_view kFullMark = "FULL";
constexpr std::size_t kFullChecksumBytes = 8;
constexpr std::size_t kStampOffset = 5;
constexpr std::size_t kStampBytes = 3;
constexpr int kBitsOfHalfStamp = 12;

std::uint64_t HalfStampOf(std::string_view text) {
  return text.empty() ? 0 : hll::Murmur(text) % ((1 << kBitsOfHalfStamp) - 1) + 1;
}

absl::Status CheckStamp(std::string_view bytes, const Identity& target) {
  const std::uint64_t stamp = rows::Cursor(bytes.substr(kStampOffset)).TakeNumber(kStampBytes);
  const std::uint64_t label = stamp % (1 << kBitsOfHalfStamp);
  if (stamp >> kBitsOfHalfStamp == HalfStampOf(target.key_fingerprint) &&
      (label == 0 || label == HalfStampOf(target.label)))
    return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "The series has {}, and the sketch is not from UV.SKETCH of a series that has the same",
      target.Describe()));
}

absl::StatusOr<SentSketch> DecodePlainForm(std::string_view bytes, const Identity* target) {
  absl::StatusOr<hll::Sketch> sketch = hll::Decode(bytes);
  if (!sketch.ok()) return sketch.status();
  if (target != nullptr) FOOTFALL_RETURN_IF_ERROR(CheckStamp(bytes, *target));
  return SentSketch{*std::move(sketch)};
}

}  // namespace

absl::StatusOr<SentSketch> SentSketch::Decode(std::string_view bytes, const Identity* target) {
  if (!bytes.starts_with(kFullMark)) return DecodePlainForm(bytes, target);
  const std::string_view body = bytes.substr(0, bytes.size() - kFullChecksumBytes);
  if (bytes.size() < kFullMark.size() + kFullChecksumBytes ||
      hll::LoadWord(&bytes[body.size()]) != rdb::Crc64(body))
    return Error("its checksum is wrong");
  rows::Cursor in(body.substr(kFullMark.size()));
  Identity identity;
  if (!TakeIdentity(in, identity)) return Error("its identity is damaged");
  if (target != nullptr) FOOTFALL_RETURN_IF_ERROR(CheckIdentity(identity, *target));
  if (hll::EncodingOf(in.rest()) != hll::Encoding::kNone)
    return DecodePlainForm(in.rest(), nullptr);

  fine::Sketch fine;
  if (!fine.Append(in.rest())) return Error("its visitors are damaged");
  return SentSketch{SketchOfRanks(fine.Fold()), std::move(fine)};
}

std::string SentSketch::EncodePlain(const Identity& identity) const {
  std::string stamp;
  rows::AppendNumber(stamp,
                     HalfStampOf(identity.label) | HalfStampOf(identity.key_fingerprint)
                                                       << kBitsOfHalfStamp,
                     kStampBytes);
  return hll::Encode(sketch).replace(kStampOffset, kStampBytes, stamp);
}

std::string SentSketch::EncodeFull(const Identity& identity) const {
  std::string out(kFullMark);
  AppendIdentity(out, identity);
  out += fine ? fine->Encode() : hll::Encode(sketch);
  rows::AppendNumber(out, rdb::Crc64(out), kFullChecksumBytes);
  return out;
}

absl::Status CheckIdentity(const Identity& source, const Identity& target) {
  if (source.CanBecome(target)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("Visitors who were counted with {} cannot go into a series that has {}",
                  source.Describe(), target.Describe()));
}

void AppendIdentity(std::string& out, const Identity& identity) {
  for (const std::string* text : {&identity.label, &identity.key_fingerprint}) {
    rows::AppendNumber(out, text->size(), 1);
    out += *text;
  }
}

bool TakeIdentity(rows::Cursor& in, Identity& identity) {
  for (std::string* text : {&identity.label, &identity.key_fingerprint}) {
    *text = in.TakeBytes(in.TakeNumber(1));
    if (!text->empty() && !IsIdentityLabel(*text)) return false;
  }
  return in.ok();
}

}  // namespace footfall::series
