// Floating-point rules that hosts do not agree on.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace vpusim::isa {

/// Hosts differ in the sign and payload of a NaN, so every NaN result is this one.
inline float canonical(float value) { return std::isnan(value) ? std::bit_cast<float>(0x7fc00000) : value; }

/// These ignore a single NaN, and put -0 below +0.
inline float minimumOf(float a, float b) {
  return canonical(std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b);
}
inline float maximumOf(float a, float b) {
  return canonical(std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b);
}

/// An angle is in whole turns. It is folded exactly, so that a multiple of a half turn gives +0.
[[gnu::noinline]] inline float sineOfTurns(double turns) {
  const double part = std::remainder(turns, 1.0);
  const double folded = std::abs(part) > 0.25 ? std::copysign(0.5, part) - part : part;
  return canonical(static_cast<float>(std::sin(2 * std::numbers::pi * folded) + 0.0));
}
inline float cosineOfTurns(double turns) { return sineOfTurns(0.25 - std::abs(std::remainder(turns, 1.0))); }

/// Through doubles, in which hosts differ by too little to show.
inline float powerOfTwo(double value) { return canonical(static_cast<float>(std::exp2(value))); }
inline float logarithmOfTwo(double value) { return canonical(static_cast<float>(std::log2(value))); }

/// Rounds towards zero and saturates. A NaN gives 0.
inline int64_t truncateInto(float value, int64_t least, int64_t most) {
  if (std::isnan(value)) return 0;
  if (double{value} <= static_cast<double>(least)) return least;
  if (double{value} >= static_cast<double>(most)) return most;
  return static_cast<int64_t>(value);
}

// These two have no branch or call, so that the host can do whole vectors at once.

/// The value of the low 16 bits, as IEEE binary16.
inline float fromHalf(int32_t bits) {
  constexpr int32_t kSmallestNormal = 0x400, kInfinity = 0x7c00, kRebias = (127 - 15) << 23;
  const int32_t size = bits & 0x7fff;
  const auto subnormal = std::bit_cast<int32_t>(static_cast<float>(size) * 0x1p-24F);
  const int32_t normal = (size << 13) + (size < kInfinity ? kRebias : 2 * kRebias);
  const int32_t number = (size < kSmallestNormal ? subnormal : normal) | ((bits & 0x8000) << 16);
  return std::bit_cast<float>(size > kInfinity ? 0x7fc00000 : number);
}

/// The nearest binary16, with ties to even, as a signed 16-bit number.
inline int32_t toHalf(double value) {
  constexpr int64_t kExponent = int64_t{0x7ff} << 52, kLeast = std::bit_cast<int64_t>(0x1p-14);
  const double size = std::min(65536.0, std::abs(value));
  const int64_t exponent = std::max(std::bit_cast<int64_t>(size) & kExponent, kLeast);
  // The last place of this sum is the result's, so the addition rounds. A fraction that reaches 2048 carries
  // into the exponent.
  const int64_t scale = exponent + (int64_t{52 - 10} << 52);
  const int64_t fraction = std::bit_cast<int64_t>(size + std::bit_cast<double>(scale)) - scale;
  const auto bits = static_cast<int32_t>((static_cast<uint64_t>(exponent - kLeast) >> (52 - 10)) +
                                         static_cast<uint64_t>(fraction));
  return std::isnan(value) ? 0x7e00 : std::signbit(value) ? bits - 0x8000 : bits;
}

}  // namespace vpusim::isa
