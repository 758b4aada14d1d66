#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sketch/hll/register.h"

namespace footfall::hll {

// Up to 16,384 registers, with the indexes in one array and the ranks in another, as vector
// instructions need them. Meant for the stack, where only what is used costs anything.
class RegisterList {
 public:
  // Kernels may use this many places before each array's start, and twice as many after its end.
  static constexpr std::size_t kMargin = 64;

  RegisterList() {}  // NOLINT(modernize-use-equals-default): that could clear the arrays.
  explicit RegisterList(std::span<const Register> registers) {
    for (const Register r : registers) push_back(r);
  }
  RegisterList(const RegisterList&) = delete;
  RegisterList& operator=(const RegisterList&) = delete;

  std::size_t size() const { return size_; }
  void resize(std::size_t size) { size_ = size; }  // It fills nothing in.

  std::uint16_t* indexes() { return &indexes_[kMargin]; }
  const std::uint16_t* indexes() const { return &indexes_[kMargin]; }
  std::uint8_t* ranks() { return &ranks_[kMargin]; }
  const std::uint8_t* ranks() const { return &ranks_[kMargin]; }

  Register operator[](std::size_t position) const {
    return {indexes()[position], ranks()[position]};
  }

  void push_back(Register r) {
    const std::size_t position = size_++;
    indexes()[position] = r.index;
    ranks()[position] = r.rank;
  }

  std::vector<Register> ToVector() const {
    std::vector<Register> registers(size_);
    for (std::size_t i = 0; i < registers.size(); ++i) registers[i] = (*this)[i];
    return registers;
  }

 private:
  alignas(64) std::array<std::uint16_t, kRegisterCount + 3 * kMargin> indexes_;
  alignas(64) std::array<std::uint8_t, kRegisterCount + 3 * kMargin> ranks_;
  std::size_t size_ = 0;
};

}  // namespace footfall::hll
