// Every binary16 number, and every tie between two of them.
#include <gtest/gtest.h>

#include "vpu/isa/semantics/floats.hpp"

namespace vpusim::isa {
namespace {

TEST(Halves, ConvertExactlyAndRoundTiesToEven) {
  const auto valueOf = [](int bits) {
    return bits < 0x400 ? std::ldexp(bits, -24) : std::ldexp(0x400 + bits % 0x400, bits / 0x400 - 25);
  };
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const double value = valueOf(bits), tie = (value + valueOf(bits + 1)) / 2;
    ASSERT_EQ(std::pair(fromHalf(bits), fromHalf(bits + 0x8000)),
              std::pair(static_cast<float>(value), -static_cast<float>(value)));
    ASSERT_EQ(toHalf(-value), bits - 0x8000);
    ASSERT_EQ(toHalf(std::nextafter(tie, 0)), bits);
    ASSERT_EQ(toHalf(tie), bits + bits % 2);
    ASSERT_EQ(toHalf(std::nextafter(tie, 1e9)), bits + 1);
  }
  EXPECT_EQ(fromHalf(0xfc00), -INFINITY);
  EXPECT_EQ(std::bit_cast<uint32_t>(fromHalf(0xfc01)), 0x7fc00000U);
  EXPECT_EQ(toHalf(1e300), 0x7c00);
  EXPECT_EQ(toHalf(-double{NAN}), 0x7e00);
}

}  // namespace
}  // namespace vpusim::isa
