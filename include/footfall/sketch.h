// Counts distinct elements in at most about 8 KiB, with a standard error of 0.81%. The counts and
// bytes are those of a Redis HyperLogLog with the default settings.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace footfall {

// A value, like a standard container: copies are independent, const members may run in parallel,
// and only a failed allocation throws. Moving from a sketch leaves it empty.
class Sketch {
 public:
  Sketch() noexcept;
  Sketch(const Sketch& other);
  Sketch(Sketch&& other) noexcept;
  Sketch& operator=(const Sketch& other);
  Sketch& operator=(Sketch&& other) noexcept;
  ~Sketch();

  // Reads what Redis's GET returns for a HyperLogLog. The bytes need not be trusted: the result is
  // empty unless they are a valid sketch.
  [[nodiscard]] static std::optional<Sketch> FromRedisBytes(std::string_view bytes);

  // Bytes that Redis's SET turns into this HyperLogLog.
  [[nodiscard]] std::string ToRedisBytes() const;

  // Adds an element of any bytes. True if the sketch changed, which a new element may not do.
  bool Add(std::string_view element);

  // Adds every element that was added to `other`.
  void Merge(const Sketch& other);

  // The estimated number of distinct elements. A count cached in Redis's bytes is not relied on.
  [[nodiscard]] std::uint64_t Count() const;

 private:
  struct Impl;

  Impl& Open();

  std::unique_ptr<Impl> impl_;  // May be null while the sketch is empty.
};

}  // namespace footfall
