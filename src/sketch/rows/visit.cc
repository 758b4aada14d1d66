#include "sketch/rows/visit.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/short_text.h"
#include "base/text.h"
#include "sketch/rows/bytes.h"
#include "sketch/rows/register_list.h"

namespace footfall::rows {
namespace {

constexpr std::size_t kLengthOfOther = 0xffff;

bool IsDimension(std::string_view name) {
  return !name.empty() && name.size() <= kMaxDimensionBytes;
}

bool HasDimension(std::span<const Label> labels, std::string_view dimension) {
  return std::ranges::any_of(
      labels, [&](const Label& label) { return AreSameShort(label.dimension, dimension); });
}

}  // namespace

absl::Status CheckDimension(std::string_view name) {
  if (IsDimension(name)) return absl::OkStatus();
  return Error("invalid dimension {}; expected a name of 1 to {} bytes, such as page", Quoted(name),
               kMaxDimensionBytes);
}

absl::Status CheckValue(std::string_view value) {
  if (value.size() <= kMaxValueBytes) return absl::OkStatus();
  return Error("the value {} has {} bytes; the limit is {}", Quoted(value, 40), value.size(),
               kMaxValueBytes);
}

absl::Status Visit::ParseLabels(std::span<const std::string_view> words) {
  if (words.size() % 2 != 0) return Error("the dimension {} has no value", Quoted(words.back()));
  if (words.size() > 2 * kMaxLabels) {
    return Error("the visit has {} dimensions; the limit is {}", words.size() / 2, kMaxLabels);
  }
  labels.clear();
  for (std::size_t i = 0; i < words.size(); i += 2) {
    if (!IsDimension(words[i])) return CheckDimension(words[i]);
    if (words[i + 1].size() > kMaxValueBytes) return CheckValue(words[i + 1]);
    if (HasDimension(labels, words[i]))
      return Error("the dimension {} is given twice", Quoted(words[i]));
    if (!AreSameShort(words[i + 1], kNone)) labels.emplace_back(words[i], words[i + 1]);
  }
  return absl::OkStatus();
}

[[gnu::flatten]] bool Visit::TakeFrom(std::string_view& bytes) {
  Cursor in(bytes);
  const std::uint64_t tag = in.TakeNumber(1);
  if (tag != kTag && tag != kFineTag) return false;
  token = tag == kFineTag ? in.TakeNumber(sizeof token) : 0;
  visitor =
      tag == kFineTag ? fine::Fold(token) : UnpackRegister(in.TakeNumber(kListedRegisterBytes));
  const std::size_t label_count = in.TakeNumber(1);
  if (label_count > kMaxLabels || !CanBeHashed(visitor)) return false;
  labels.clear();
  for (std::size_t i = 0; i < label_count; ++i) {
    const std::string_view dimension = in.TakeBytes(in.TakeNumber(1));
    const std::size_t length = in.TakeNumber(2);
    if (HasDimension(labels, dimension)) return false;
    const bool is_other = length == kLengthOfOther;
    labels.emplace_back(dimension, is_other ? kOther : in.TakeBytes(length), is_other);
  }
  if (in.ok()) bytes = in.rest();
  return in.ok();
}

// Every visit comes here, so the string grows only once.
void Visit::AppendTo(std::string& out) const {
  const auto bytes_of = [](const Label& label) { return label.is_other ? "" : label.value; };
  const std::size_t start = out.size();
  std::size_t size = 1 + (is_fine() ? sizeof token : kListedRegisterBytes) + 1;
  for (const Label& label : labels) size += 1 + label.dimension.size() + 2 + bytes_of(label).size();
  out.resize(start + size);

  char* next = &out[start];
  const auto put_number = [&](std::uint64_t number, std::size_t width) {
    std::memcpy(std::exchange(next, next + width), &number, width);
  };
  put_number(is_fine() ? kFineTag : kTag, 1);
  is_fine() ? put_number(token, sizeof token)
            : put_number(PackRegister(visitor), kListedRegisterBytes);
  put_number(labels.size(), 1);
  for (const Label& label : labels) {
    put_number(label.dimension.size(), 1);
    next = CopyShort(label.dimension, next);
    put_number(label.is_other ? kLengthOfOther : label.value.size(), 2);
    next = CopyShort(bytes_of(label), next);
  }
}

}  // namespace footfall::rows
