#include "footfall/sketch.h"

#include <utility>

#include "sketch/hll/redis_bytes.h"
#include "sketch/hll/register.h"
#include "sketch/hll/sketch.h"
#include "sketch/library/sparse_limit.h"

namespace footfall {

struct Sketch::Impl {
  hll::Sketch sketch;
};

Sketch::Sketch() noexcept = default;
Sketch::Sketch(Sketch&& other) noexcept = default;
Sketch& Sketch::operator=(Sketch&& other) noexcept = default;
Sketch::~Sketch() = default;

Sketch::Sketch(const Sketch& other)
    : impl_(other.impl_ ? std::make_unique<Impl>(*other.impl_) : nullptr) {}

Sketch& Sketch::operator=(const Sketch& other) {
  if (this != &other) *this = Sketch(other);
  return *this;
}

std::optional<Sketch> Sketch::FromRedisBytes(std::string_view bytes) {
  absl::StatusOr<hll::Sketch> decoded = hll::Decode(bytes);
  if (!decoded.ok()) return std::nullopt;
  Sketch result;
  result.Open().sketch = *std::move(decoded);
  return result;
}

std::string Sketch::ToRedisBytes() const {
  return impl_ ? hll::Encode(impl_->sketch) : hll::Encode(hll::Sketch());
}

bool Sketch::Add(std::string_view element) {
  return Open().sketch.Raise(hll::Hash(element), hll::kDefaultSparseMaxBytes);
}

void Sketch::Merge(const Sketch& other) {
  const hll::Sketch empty;
  const hll::Sketch* source = other.impl_ ? &other.impl_->sketch : &empty;
  Open().sketch.Merge({&source, 1}, hll::kDefaultSparseMaxBytes);
}

std::uint64_t Sketch::Count() const { return impl_ ? impl_->sketch.registers().Estimate() : 0; }

Sketch::Impl& Sketch::Open() {
  if (!impl_) impl_ = std::make_unique<Impl>();
  return *impl_;
}

}  // namespace footfall
