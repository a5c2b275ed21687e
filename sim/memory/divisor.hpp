// Division by a size from the machine file, on paths that run for every request.
#pragma once

#include <bit>
#include <cstdint>

namespace vpusim {

/// Such sizes are nearly always powers of two, which need only a shift.
class Divisor {
 public:
  explicit Divisor(int64_t value = 1)
      : value_(value),
        shift_(std::has_single_bit(static_cast<uint64_t>(value))
                   ? std::countr_zero(static_cast<uint64_t>(value))
                   : -1) {}

  [[nodiscard]] int64_t value() const { return value_; }
  /// Negative unless it is a power of two.
  [[nodiscard]] int shift() const { return shift_; }
  /// These take no negative numbers.
  [[nodiscard]] int64_t quotient(int64_t of) const {
    if (shift_ < 0) [[unlikely]]
      return of / value_;
    return of >> shift_;
  }
  [[nodiscard]] int64_t remainder(int64_t of) const {
    if (shift_ < 0) [[unlikely]]
      return of % value_;
    return of & (value_ - 1);
  }
  /// How many aligned blocks of this size the bytes at an address touch.
  [[nodiscard]] int64_t blocks(int64_t address, int64_t bytes) const {
    return quotient(remainder(address) + bytes + value_ - 1);
  }

 private:
  int64_t value_;
  int shift_;
};

}  // namespace vpusim
