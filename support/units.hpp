#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace vpusim {

/// A count of one unit. Counts of different units do not mix.
template <class Unit>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(uint64_t count) : count_(count) {}

  static constexpr Quantity max() { return Quantity(std::numeric_limits<uint64_t>::max()); }
  [[nodiscard]] constexpr uint64_t count() const { return count_; }

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.count_ + b.count_); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.count_ - b.count_); }
  friend constexpr Quantity operator*(Quantity a, uint64_t times) { return Quantity(a.count_ * times); }
  constexpr auto operator<=>(const Quantity&) const = default;
  // Optimisers do not always see through the three-way comparison, and the simulator's hottest paths compare
  // times.
  friend constexpr bool operator<(Quantity a, Quantity b) { return a.count_ < b.count_; }
  friend constexpr bool operator<=(Quantity a, Quantity b) { return a.count_ <= b.count_; }
  friend constexpr bool operator>(Quantity a, Quantity b) { return a.count_ > b.count_; }
  friend constexpr bool operator>=(Quantity a, Quantity b) { return a.count_ >= b.count_; }

 private:
  uint64_t count_ = 0;
};

/// VPU clock cycles, the unit of all simulated time.
using Cycles = Quantity<struct CyclesUnit>;
using Bytes = Quantity<struct BytesUnit>;
using Nanoseconds = Quantity<struct NanosecondsUnit>;

/// A byte address in one address space.
template <class Space, class Word>
class Address {
 public:
  constexpr Address() = default;
  constexpr explicit Address(Word value) : value_(value) {}

  [[nodiscard]] constexpr Word value() const { return value_; }

  friend constexpr Address operator+(Address base, Bytes offset) {
    return Address(static_cast<Word>(base.value_ + offset.count()));
  }
  friend constexpr Bytes operator-(Address a, Address b) { return Bytes(a.value_ - b.value_); }
  constexpr auto operator<=>(const Address&) const = default;

 private:
  Word value_ = 0;
};

using VmemAddress = Address<struct VmemSpace, uint32_t>;
/// An address outside the VPU, as the DMA engine sees it.
using DeviceAddress = Address<struct DeviceSpace, uint64_t>;

template <class Integer>
constexpr Integer ceilDiv(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer roundUp(Integer value, Integer step) {
  return ceilDiv(value, step) * step;
}

}  // namespace vpusim
